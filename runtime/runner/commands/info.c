#include "runner/commands/commands.h"
#include "runner/program.h"
#include "runner/signature.h"
#include <stdlib.h>
#include <string.h>

// ---- JSON ----

static json_t *value_json(const gpk_value_info *value) {
    char *literal = value->has_default ? gpk_format_literal(value->type, value->rank, value->default_shape,
                                                            value->default_elements, false)
                                       : NULL;
    json_t *object = json_pack("{ss? ss ss si ss*}", "name", value->name, "type", value->spelling, "element",
                               gpk_type_name(value->type), "rank", value->rank, "default", literal);
    free(literal);
    return object;
}

static json_t *entry_json(const gpk_entry *entry) {
    json_t *parameters = json_array(), *results = json_array();
    for (int i = 0; i < entry->parameter_count; i++)
        json_array_append_new(parameters, value_json(gpk_entry_parameter(entry, i)));
    for (int i = 0; i < entry->result_count; i++)
        json_array_append_new(results, value_json(gpk_entry_result(entry, i)));
    return json_pack("{ss ss? sb so so}", "name", entry->name, "doc", entry->doc, "is_test", entry->is_test,
                     "parameters", parameters, "results", results);
}

static json_t *module_json(const gpk_module *module) {
    json_t *targets = json_array(), *entries = json_array();
    for (int i = 0; i < gpk_module_target_count(module); i++)
        json_array_append_new(targets, json_string(gpk_module_target(module, i)));
    for (int i = 0; i < gpk_module_entry_count(module); i++)
        json_array_append_new(entries, entry_json(gpk_module_entry(module, i)));
    return json_pack("{ss so so}", "compiler", gpk_module_compiler(module), "targets", targets, "entries", entries);
}

// ---- Text ----

static void print_doc(const char *doc) {
    char *copy = text_format("%s", doc);
    for (char *rest = copy; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        fputs(*line ? "/// " : "///", stdout);
        print_escaped(stdout, line);
        putchar('\n');
    }
    free(copy);
}

static void print_entry(const gpk_entry *entry) {
    if (entry->doc) print_doc(entry->doc);
    char *text = entry->is_test ? text_format("\"%s\"", entry->name) : signature_text(entry);
    fputs(entry->is_test ? "test " : "entry ", stdout);
    print_escaped(stdout, text);
    putchar('\n');
    free(text);
}

static void print_module(const gpk_module *module) {
    printf("compiler: %s\ntargets:", gpk_module_compiler(module));
    for (int i = 0; i < gpk_module_target_count(module); i++)
        printf("%s %s", i ? "," : "", gpk_module_target(module, i));
    putchar('\n');
    for (int i = 0; i < gpk_module_entry_count(module); i++) {
        putchar('\n');
        print_entry(gpk_module_entry(module, i));
    }
}

Status command_info(const Options *options) {
    gpk_module *module = NULL;
    // Source has the same entries for every target, and this one needs no device.
    TRY(program_load(&(Request){options->operands.items[0], options->compiler, "cpu"}, &module));
    Status status = STATUS_SUCCESS;
    if (options->json)
        status = print_json(module_json(module));
    else
        print_module(module);
    gpk_module_free(module);
    return status;
}
