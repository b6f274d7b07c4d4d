// Reads a code object's note, as "Code Object V3 and Above Metadata" in LLVM's "User Guide for AMDGPU Backend" has it.
#include "hip/front.h"
#include <elf.h>
#include <msgpack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OS_ABI_HSA = 64, ABI_VERSION_4 = 2, ABI_VERSION_5 = 3, NOTE_METADATA = 32 };

// ---- ELF ----

static size_t padded(size_t bytes) { return (bytes + 3) / 4 * 4; }

static const Elf64_Ehdr *check_header(const void *image) {
    const Elf64_Ehdr *header = image;
    REQUIRE((uintptr_t)image % 8 == 0 && memcmp(image, ELFMAG, SELFMAG) == 0, "the image is not ELF, or misaligned");
    REQUIRE(header->e_machine == EM_AMDGPU && header->e_ident[EI_OSABI] == OS_ABI_HSA, "the image is not for HSA");
    REQUIRE(header->e_type == ET_DYN, "the code object is not linked");
    int version = header->e_ident[EI_ABIVERSION];
    REQUIRE(version == ABI_VERSION_4 || version == ABI_VERSION_5, "ROCm 5 cannot load a version %d", version + 2);
    return header;
}

static msgpack_object unpack_note(const char *image, msgpack_zone *zone) {
    const Elf64_Ehdr *header = check_header(image);
    const Elf64_Phdr *segment = (const Elf64_Phdr *)(image + header->e_phoff), *end = segment + header->e_phnum;
    while (segment < end && segment->p_type != PT_NOTE) segment++;
    REQUIRE(segment < end, "the code object has no note");
    const Elf64_Nhdr *note = (const Elf64_Nhdr *)(image + segment->p_offset);
    const char *owner = (const char *)(note + 1);
    REQUIRE(note->n_type == NOTE_METADATA && strcmp(owner, "AMDGPU") == 0, "the first note is not the metadata");
    msgpack_object root;
    REQUIRE(msgpack_unpack(owner + padded(note->n_namesz), note->n_descsz, NULL, zone, &root) == MSGPACK_UNPACK_SUCCESS,
            "the metadata is not MessagePack");
    return root;
}

// ---- MessagePack ----

static bool starts_with(msgpack_object_str text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.ptr, start, strlen(start)) == 0;
}

static bool equals(msgpack_object_str text, const char *word) {
    return text.size == strlen(word) && starts_with(text, word);
}

static msgpack_object_union field(msgpack_object map, const char *key, msgpack_object_type type) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++) {
        const msgpack_object_kv *pair = &map.via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && equals(pair->key.via.str, key) && pair->val.type == type)
            return pair->val.via;
    }
    misuse("the metadata lacks %s", key);
}

static uint64_t number(msgpack_object map, const char *key) {
    return field(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER).u64;
}

// ---- Kernels ----

static void read_parameters(msgpack_object from, KernelMetadata *kernel) {
    msgpack_object_array list = field(from, ".args", MSGPACK_OBJECT_ARRAY).array;
    for (uint32_t i = 0; i < list.size; i++) {
        msgpack_object_str kind = field(list.ptr[i], ".value_kind", MSGPACK_OBJECT_STR).str;
        if (starts_with(kind, "hidden_")) continue;
        size_t index = kernel->parameter_count++;
        REQUIRE(index < MOST_PARAMETERS, "`%s` has too many parameters", kernel->name);
        REQUIRE(number(list.ptr[i], ".size") == sizeof(Slot) && number(list.ptr[i], ".offset") == index * sizeof(Slot),
                "parameter %zu of `%s` is not that slot", index, kernel->name);
        kernel->is_buffer[index] = equals(kind, "global_buffer");
        REQUIRE(kernel->is_buffer[index] || equals(kind, "by_value"), "parameter %zu is of an unknown kind", index);
    }
    REQUIRE(number(from, ".kernarg_segment_size") >= kernel->parameter_count * sizeof(Slot),
            "`%s` has no room for its parameters", kernel->name);
}

static void read_kernel(msgpack_object from, KernelMetadata *kernel) {
    msgpack_object_str name = field(from, ".name", MSGPACK_OBJECT_STR).str;
    snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)name.size, name.ptr);
    kernel->most_threads = number(from, ".max_flat_workgroup_size");
    kernel->shared_bytes = number(from, ".group_segment_fixed_size");
    kernel->lanes = number(from, ".wavefront_size");
    read_parameters(from, kernel);
}

Metadata *metadata_read(const void *image) {
    static const char triple[] = "amdgcn-amd-amdhsa--";
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    REQUIRE(zone, "the stand-in itself ran out of memory");
    msgpack_object root = unpack_note(image, zone);
    msgpack_object_str target = field(root, "amdhsa.target", MSGPACK_OBJECT_STR).str;
    msgpack_object_array kernels = field(root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY).array;
    REQUIRE(starts_with(target, triple), "the code object is for another system");

    Metadata *metadata = calloc(1, sizeof *metadata + kernels.size * sizeof *metadata->kernels);
    REQUIRE(metadata, "the stand-in itself ran out of memory");
    snprintf(metadata->target_id, sizeof metadata->target_id, "%.*s", (int)(target.size - strlen(triple)),
             target.ptr + strlen(triple));
    metadata->kernel_count = kernels.size;
    for (uint32_t i = 0; i < kernels.size; i++) read_kernel(kernels.ptr[i], &metadata->kernels[i]);
    msgpack_zone_free(zone);
    return metadata;
}
