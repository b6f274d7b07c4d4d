#include "check/library.h"
#include "runner/commands/commands.h"
#include "support/spelling.h"
#include "tools/document/document.h"
#include <string.h>

static Status list_library(Arena *arena, const Options *options) {
    (options->markdown ? document_print_reference : document_print_index)(arena, stdout, document_library(arena));
    return STATUS_SUCCESS;
}

// As in `import`, a bare name is a module's. Anything else is a path.
static Status find_source(Arena *arena, const char *subject, const Source **source) {
    const char *fault = "";
    const EmbeddedFile *file = library_find(subject);
    if ((*source = file ? library_source(arena, file) : source_read(arena, subject, &fault))) return STATUS_SUCCESS;
    if (strpbrk(subject, "./")) return report(STATUS_USAGE, "cannot read %s: %s", subject, fault);
    Guess guess = {subject};
    for (int i = 0; i < library_file_count; i++) guess_offer(&guess, library_files[i].name);
    return report(STATUS_USAGE, "there is no standard module `%s`%s", subject,
                  guess.best ? guess_question(arena, &guess) : "; `gpk doc` lists them");
}

static Status narrow(Arena *arena, Document *document, const char *name) {
    Document narrowed = {document->name, ""};
    Guess guess = {name};
    LIST_EACH (article, document->articles) {
        if (strcmp(article.name, name) == 0) LIST_PUSH(arena, narrowed.articles, article);
        guess_offer(&guess, article.name);
    }
    *document = narrowed;
    if (narrowed.articles.count) return STATUS_SUCCESS;
    return report(STATUS_USAGE, "%s has no public item `%s`%s", document->name, name, guess_question(arena, &guess));
}

static Status describe(Arena *arena, const Options *options) {
    const char *subject = options->operands.items[0];
    const Source *source;
    TRY(find_source(arena, subject, &source));
    const char *name = arena_text(arena, basename(subject), strcspn(basename(subject), "."));
    Document document;
    if (!document_read(arena, &(Diagnostics){arena, stderr}, name, source, &document)) return STATUS_PROGRAM;
    if (options->operands.count > 1) TRY(narrow(arena, &document, options->operands.items[1]));
    if (options->markdown)
        document_print_section(arena, stdout, &document);
    else
        document_print(stdout, &document);
    return STATUS_SUCCESS;
}

Status command_doc(const Options *options) {
    Arena *arena = arena_create();
    Status status = (options->operands.count ? describe : list_library)(arena, options);
    arena_destroy(arena);
    return status;
}
