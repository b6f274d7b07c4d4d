#include "schedule/forms.h"

#include "support/diagnostic.h"
#include "support/text.h"
#include <string.h>

typedef struct {
    const char *name;
    const char *when; // the sizes choose it, as `--explain` says after "if"; or NULL, if its schedule says that
} FormInfo;

// docs/command-lines.md describes each.
static const FormInfo forms[] = {
    {"general"},
    {"parts", "a few long reductions would leave the device idle"},
    {"phases", "the rows are long enough to share out, and their steps fit in memory"},
    {"sequence", "the rows are so few and long that each is worth launches of its own"},
    {"narrow-teams", "there are more rows than the device has warps"},
    {"whole"},
    {"tables"},
    {"atomics"},
    {"owners"},
    {"lanes"},
    {"tiles"},
    {"thin"},
    {"lines", "there are enough lines to fill the device"},
    {"look-back"},
    {"mma", "there are more than 128 columns, and the device gives a block 144 KiB of shared memory"},
    {"narrow-mma"},
    {"mfma"},
    {"large-tile"},
    {"medium-tile"},
    {"small-tile"},
};

static const FormInfo *find_form(const char *name) {
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (strcmp(name, forms[i].name) == 0) return &forms[i];
    return NULL;
}

bool form_exists(const char *name) { return find_form(name); }

const char *form_list(Arena *arena) {
    const char *names = forms[0].name;
    for (int i = 1; i < COUNT_OF(forms); i++) names = text_listed(arena, names, forms[i].name);
    return names;
}

bool form_is_forced(const PassOptions *options, const char *name) {
    if (!form_exists(name)) compiler_bug(NULL, "the form `%s` is not in the table in schedule/forms.c", name);
    LIST_EACH (forced, options->forced)
        if (strcmp(forced, name) == 0) return true;
    return false;
}

Value *choose_form(Builder *b, const PassOptions *options, Value *natural, const char *yes, const char *no) {
    bool takes_yes = form_is_forced(options, yes), takes_no = form_is_forced(options, no);
    return takes_yes || takes_no ? build_bool(b, takes_yes) : value_noted(natural, find_form(yes)->when);
}
