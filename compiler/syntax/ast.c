#include "syntax/ast.h"

const char *ast_operator_spelling(AstOperator operation) {
    static const char *const spellings[] = {
#define X(name, spelling) spelling,
        AST_OPERATORS(X)
#undef X
    };
    return spellings[operation];
}
