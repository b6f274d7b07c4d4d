// Arrays as the literals that the language and the runner read.
#include "core/float_text.h"
#include "core/text.h"
#include "core/type.h"
#include <inttypes.h>
#include <string.h>

// An array with more items than SHORT_ITEMS is shortened, to the first and last EDGE_ITEMS along each axis.
enum { SHORT_ITEMS = 200, EDGE_ITEMS = 3 };
// An empty array takes no memory, and may still have more rows than any text could hold.
#define MOST_ITEMS (UINT64_C(1) << 32)

typedef struct {
    FILE *out;
    gpk_type type;
    bool shorten;
} Printer;

static void write_scalar(FILE *out, gpk_type type, const void *element) {
    uint64_t bits = 0;
    memcpy(&bits, element, gpk_type_size(type));
    switch (type) {
    case GPK_BOOL: fputs(bits ? "true" : "false", out); break;
    case GPK_I8: fprintf(out, "%" PRId8, (int8_t)bits); break;
    case GPK_I16: fprintf(out, "%" PRId16, (int16_t)bits); break;
    case GPK_I32: fprintf(out, "%" PRId32, (int32_t)bits); break;
    case GPK_I64: fprintf(out, "%" PRId64, (int64_t)bits); break;
    case GPK_U8:
    case GPK_U16:
    case GPK_U32:
    case GPK_U64: fprintf(out, "%" PRIu64, bits); break;
    case GPK_F16:
    case GPK_BF16:
    case GPK_F32:
    case GPK_F64: float_write(out, type, element); break;
    }
}

static void write_value(const Printer *printer, int rank, const int64_t *shape, const char *elements) {
    if (rank == 0) {
        write_scalar(printer->out, printer->type, elements);
        return;
    }
    uint64_t row_bytes = type_array_bytes(printer->type, rank - 1, shape + 1);
    fputc('[', printer->out);
    for (int64_t i = 0; i < shape[0] && !ferror(printer->out); i++) {
        if (i > 0) fputs(", ", printer->out);
        if (printer->shorten && i == EDGE_ITEMS && shape[0] > 2 * EDGE_ITEMS + 1) {
            fputs("..., ", printer->out);
            i = shape[0] - EDGE_ITEMS;
        }
        write_value(printer, rank - 1, shape + 1, elements + i * row_bytes);
    }
    fputc(']', printer->out);
}

// The elements, or the innermost rows of an empty array.
static uint64_t count_items(int rank, const int64_t *shape) {
    int axes = 0;
    while (axes < rank && shape[axes] > 0) axes++;
    return type_array_bytes(GPK_U8, axes, shape);
}

char *gpk_format_literal(gpk_type type, int rank, const int64_t *shape, const void *elements, bool shorten) {
    uint64_t items = count_items(rank, shape);
    if (items > MOST_ITEMS && !shorten) return NULL;
    Text text;
    Printer printer = {text_open(&text), type, shorten && items > SHORT_ITEMS};
    if (!printer.out) return NULL;
    write_value(&printer, rank, shape, elements ? elements : "");
    return text_close(&text);
}
