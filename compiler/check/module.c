#include "check/module.h"

#include "check/library.h"
#include "support/spelling.h"
#include "support/terminal.h"
#include "syntax/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { IMPORT_DEPTH_LIMIT = 100 };

static Module *import_module(Checker *c, const Module *importer, const AstItem *import);

__attribute__((format(printf, 3, 4))) static void *refuse(Checker *c, const AstItem *item, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(c->diagnostics, &(Position){item->name.span}, format, arguments);
    va_end(arguments);
    c->program.status = CHECK_REFUSED;
    return NULL;
}

static void *refuse_command(Checker *c, const char *message) {
    terminal_write_message(c->diagnostics->stream, arena_format(c->arena, "error: %s\n", message));
    c->diagnostics->error_count++;
    c->program.status = CHECK_UNUSABLE;
    return NULL;
}

// ---- Items ----

static int compare_items(const void *first, const void *second) {
    const AstItem *x = (*(Item *const *)first)->ast, *y = (*(Item *const *)second)->ast;
    int order = strcmp(x->name.text, y->name.text);
    return order ? order : x->span.offset - y->span.offset;
}

static bool may_share_a_name(const Item *item) {
    return item->ast->kind == AST_ITEM_FUNCTION && !item->ast->function.is_entry;
}

static bool index_items(Checker *c, Module *module) {
    LIST_EACH (item, module->items)
        if (item->ast->kind != AST_ITEM_TEST) LIST_PUSH(c->arena, module->by_name, item);
    Items sorted = module->by_name;
    if (sorted.count) qsort(sorted.items, (size_t)sorted.count, sizeof *sorted.items, compare_items);
    for (int i = 1; i < sorted.count; i++) {
        Item *earlier = sorted.items[i - 1], *item = sorted.items[i];
        if (strcmp(earlier->ast->name.text, item->ast->name.text) != 0) continue;
        earlier->overload = item;
        if (may_share_a_name(earlier) && may_share_a_name(item)) continue;
        refuse(c, item->ast, "`%s` is already defined", item->ast->name.text);
        diagnostic_remark(c->diagnostics, (Remark){earlier->ast->name.span, "here is the earlier definition"});
        return false;
    }
    return true;
}

Item *module_find(const Module *module, const char *name) {
    int low = 0, high = module->by_name.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (strcmp(module->by_name.items[middle]->ast->name.text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == module->by_name.count) return NULL;
    Item *item = module->by_name.items[low];
    return strcmp(item->ast->name.text, name) == 0 ? item : NULL;
}

bool module_may_use(const Module *module, const char *name) { return name[0] != '_' || module->source->is_library; }

Item *module_look_up(const Checker *c, const Module *module, const char *name) {
    Item *own = module_find(module, name);
    return own || !module_may_use(module, name) ? own : module_find(c->prelude, name);
}

// ---- Loading ----

static bool load_imports(Checker *c, Module *module) {
    LIST_EACH (item, module->items)
        if (item->ast->kind == AST_ITEM_IMPORT && !(item->imported = import_module(c, module, item->ast))) return false;
    return true;
}

static void move_last(Checker *c, int place) {
    Module *module = c->modules.items[place];
    for (; place + 1 < c->modules.count; place++) c->modules.items[place] = c->modules.items[place + 1];
    c->modules.items[place] = module;
}

static Module *load(Checker *c, Module header) {
    AstFile *file = syntax_parse_file(c->arena, c->diagnostics, header.source);
    if (!file) {
        c->program.status = CHECK_REFUSED;
        return NULL;
    }
    Module *module = arena_copy(c->arena, &header, sizeof header);
    LIST_EACH (ast, file->items) {
        Item item = {ast, module, .value = ast->kind == AST_ITEM_CONST ? ast->constant.value : NULL};
        LIST_PUSH(c->arena, module->items, arena_copy(c->arena, &item, sizeof item));
    }
    int place = c->modules.count;
    LIST_PUSH(c->arena, c->modules, module);
    module->is_loading = true;
    if (!index_items(c, module) || !load_imports(c, module)) return NULL;
    module->is_loading = false;
    move_last(c, place);
    return module;
}

Module *module_load_library(Checker *c, const char *name) {
    LIST_EACH (module, c->modules)
        if (module->source->is_library && strcmp(module->name, name) == 0) return module;
    const EmbeddedFile *file = library_find(name);
    if (!file) compiler_bug(NULL, "the standard library has no %s.gpk", name);
    return load(c, (Module){name, library_source(c->arena, file)});
}

// Fills in the source and the file's identity. Returns why it could not, or NULL.
static const char *read_file(Checker *c, const char *path, Module *header) {
    const char *fault;
    struct stat status;
    if (stat(path, &status) != 0) return strerror(errno);
    const Source *source = source_read(c->arena, path, &fault);
    if (!source) return fault;
    LIST_PUSH(c->arena, c->program.dependencies, (Dependency){path, source->text, (size_t)source->length});
    *header = (Module){header->name, source, .device = status.st_dev, .inode = status.st_ino};
    return NULL;
}

static Module *import_file(Checker *c, const char *path, const AstItem *import) {
    Module header = {import->name.text};
    const char *fault = read_file(c, path, &header);
    if (fault) return refuse(c, import, "cannot read %s: %s", path, fault);
    int depth = 0;
    LIST_EACH (module, c->modules) {
        depth += module->is_loading;
        if (module->source->is_library || module->device != header.device || module->inode != header.inode) continue;
        return module->is_loading ? refuse(c, import, "importing `%s` makes a cycle", header.name) : module;
    }
    if (depth > IMPORT_DEPTH_LIMIT) return refuse(c, import, "imports nest more than %d deep", IMPORT_DEPTH_LIMIT);
    return load(c, header);
}

// Beside the importer, and then in each `-I` folder.
static const char *find_file(Checker *c, const char *importer, const char *name) {
    const char *slash = strrchr(importer, '/');
    for (int i = -1; i < c->options.include_folders.count; i++) {
        char *path = i < 0
                         ? arena_format(c->arena, "%.*s%s.gpk", slash ? (int)(slash + 1 - importer) : 0, importer, name)
                         : arena_format(c->arena, "%s/%s.gpk", c->options.include_folders.items[i], name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) return path;
        LIST_PUSH(c->arena, c->program.dependencies, (Dependency){path});
    }
    return NULL;
}

static Module *import_module(Checker *c, const Module *importer, const AstItem *import) {
    const char *name = import->name.text;
    const char *path = importer->source->is_library ? NULL : find_file(c, importer->source->path, name);
    if (path) return import_file(c, path, import);
    if (library_find(name)) return module_load_library(c, name);
    Guess guess = {name};
    for (int i = 0; i < library_file_count; i++)
        if (library_is_for_import(&library_files[i])) guess_offer(&guess, library_files[i].name);
    refuse(c, import, "cannot find `%s.gpk` beside this file, in a `-I` folder or in the standard library%s", name,
           guess_question(c->arena, &guess));
    const char *help = "array and math functions need no import, and `gpk doc` lists the standard modules";
    if (!guess.best) diagnostic_remark(c->diagnostics, (Remark){.text = help, .is_help = true});
    return NULL;
}

static bool define(Checker *c, const Module *module, Definition definition) {
    Item *item = module_find(module, definition.name);
    const char *option = arena_format(c->arena, "-D %s", definition.name);
    if (!item || item->ast->kind != AST_ITEM_CONST)
        return refuse_command(
            c, arena_format(c->arena, "%s: %s has no `const %s`", option, module->source->path, definition.name));
    Source *source = source_create(c->arena, option, definition.value, (int)strlen(definition.value), false);
    item->value = syntax_parse_expression(c->arena, c->diagnostics, source);
    if (!item->value) c->program.status = CHECK_UNUSABLE;
    return item->value;
}

Module *module_load_main(Checker *c, const char *path) {
    Module header = {path};
    const char *fault = read_file(c, path, &header);
    if (fault) return refuse_command(c, arena_format(c->arena, "cannot read %s: %s", path, fault));
    Module *module = load(c, header);
    if (!module) return NULL;
    LIST_EACH (definition, c->options.definitions)
        if (!define(c, module, definition)) return NULL;
    return module;
}
