// `ldmatrix`, `mma.sync` and `wgmma`, with the layouts of the PTX manual, and AMD's `v_mfma`.
//
// A fragment is an 8 x 8 matrix across a warp: lane L holds two neighbours of row L / 4, from column L % 4 * 2. Totals
// come as 16 x 8, of which a lane has that pair in the upper half and then in the lower one.
#include "devices/sim/grid.h"
#include <inttypes.h>
#include <string.h>

enum { DEPTH = 16, GROUP_COLUMNS = 256, GROUP_THREADS = 128, WARP_LANES = 32 };

// What a kernel sees of a total that is under way. It is a signalling NaN, which no arithmetic gives.
static const uint32_t unfinished_total = 0x7f80dead;

static float float_of(uint64_t bits) {
    float number;
    memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
    return number;
}

static uint32_t bits_of(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// Shifted into place, an f16 lacks only the rest of the exponent's bias, even when it is subnormal.
static float widen(Halves halves, uint32_t bits) {
    if (halves == HALVES_BF16) return float_of(bits << 16);
    uint32_t magnitude = (bits & 0x7fff) << 13;
    float number = (bits & 0x7c00) == 0x7c00 ? float_of(magnitude | 0x7f800000) : float_of(magnitude) * 0x1p112f;
    return bits & 0x8000 ? -number : number;
}

static float add_products(float total, const float *left, const float *right) {
    double sum = total;
    for (int k = 0; k < DEPTH; k++) sum += (double)left[k] * right[k];
    return (float)sum;
}

// ---- Warps ----

typedef uint32_t Fragments[FRAGMENT_WORDS];

// Gives each lane's words.
static Fragments *exchange(const Step *step, const uint32_t *words, int count) {
    Thread *thread = step->thread;
    int width = thread->grid->machine->lanes;
    if (thread->warp->lanes != lanes_first(width))
        STEP_FAULT(step, "divergent matrix instruction: the block ends within this warp");
    Fragments *lanes = step->block->fragments[thread->view.thread / width][thread->warp->round % 2];
    memcpy(lanes[thread->lane], words, count * sizeof *words);
    meeting_of_matrices(thread, step->point);
    return lanes;
}

static uint32_t half_at(const uint32_t *words, int place) { return words[place / 2] >> place % 2 * 16 & 0xffff; }

// Lane L gives the address of row L % 8 of matrix L / 8.
void product_load_matrices(const Step *step) {
    uint32_t own[CHUNK_BYTES / 4];
    char *address = step_shared(step, step->values[0]);
    access_perform(&step->thread->view, address, CHUNK_BYTES, ACCESS_LOAD, step->point);
    memcpy(own, address, CHUNK_BYTES);
    Fragments *rows = exchange(step, own, CHUNK_BYTES / 4);
    int row = step->thread->lane / 4, column = step->thread->lane % 4 * 2;
    for (int matrix = 0; matrix < 4; matrix++, rows += 8)
        step->values[matrix] =
            step->attribute ? half_at(rows[column], row) | half_at(rows[column + 1], row) << 16 : rows[row][column / 2];
}

// One row of the two fragments in the words `first` and `second`, side by side.
static void read_row(const Step *step, Fragments *lanes, int row, int first, int second, float *numbers) {
    for (int k = 0; k < DEPTH; k++)
        numbers[k] = widen(step->attribute, half_at(&lanes[4 * row + k % 8 / 2][k < 8 ? first : second], k % 2));
}

// The left operand's fragments go down and then along k. The right one's are transposed, and go along k.
void product_of_warp(const Step *step) {
    uint32_t own[FRAGMENT_WORDS];
    for (int i = 0; i < FRAGMENT_WORDS; i++) own[i] = (uint32_t)step->values[4 + i];
    Fragments *lanes = exchange(step, own, FRAGMENT_WORDS);
    float left[2][DEPTH], right[2][DEPTH];
    for (int i = 0; i < 2; i++) {
        read_row(step, lanes, step->thread->lane / 4, i, i + 2, left[i]);
        read_row(step, lanes, step->thread->lane % 4 * 2 + i, 4, 5, right[i]);
    }
    for (int i = 0; i < 4; i++)
        step->values[i] = bits_of(add_products(float_of(step->values[i]), left[i / 2], right[i % 2]));
}

// ---- Waves of 64 lanes ----

// A row of the left operand or a column of the right one lies in every 16th lane, four values in each, from `word` on.
static void read_line(const Step *step, Fragments *lanes, int line, int word, float *numbers) {
    for (int k = 0; k < DEPTH; k++)
        numbers[k] = widen(step->attribute, half_at(&lanes[k / 4 * 16 + line][word], k % 4));
}

// Total [i][j] is in register i % 4 of lane i / 4 * 16 + j.
void product_of_wave(const Step *step) {
    uint32_t own[4];
    for (int i = 0; i < 4; i++) own[i] = (uint32_t)step->values[4 + i];
    Fragments *lanes = exchange(step, own, 4);
    float row[DEPTH], column[DEPTH];
    read_line(step, lanes, step->thread->lane % 16, 2, column);
    for (int i = 0; i < 4; i++) {
        read_line(step, lanes, step->thread->lane / 16 * 4 + i, 0, row);
        step->values[i] = bits_of(add_products(float_of(step->values[i]), row, column));
    }
}

// ---- Groups of four warps ----

typedef struct {
    uint32_t start, leading, stride;
} Descriptor;

static Descriptor decode(const Step *step, uint64_t bits) {
    const uint64_t field = 0x3fff;
    if ((bits & ~(field | field << 16 | field << 32)) != UINT64_C(1) << 62)
        STEP_FAULT(step, "the simulator knows only descriptors with the 128-byte swizzle, and not %#" PRIx64, bits);
    return (Descriptor){(bits & field) << 4, (bits >> 16 & field) << 4, (bits >> 32 & field) << 4};
}

// A line is a row, and `stride` leads to the next eight.
static uint32_t left_address(Descriptor left, int row, int k) {
    return swizzle(left.start + row / 8 * left.stride + row % 8 * LINE_BYTES + 2 * k);
}

// A line is 64 columns at one k. `leading` leads to the next 64, and `stride` to the next eight of k.
static uint32_t right_address(Descriptor right, int k, int column) {
    return swizzle(right.start + column / 64 * right.leading + k / 8 * right.stride + k % 8 * LINE_BYTES +
                   column % 64 * 2);
}

static float read_half(const Step *step, uint32_t address) {
    return widen(step->attribute, *(const uint16_t *)step_shared(step, address));
}

// The lanes share out the chunks that their warp reads. They then meet, so that all are checked before any is used.
static void announce_reads(const Step *step, Descriptor left, Descriptor right, int top) {
    int lane = step->thread->lane;
    unfinished_add(step, &step->own->products, left_address(left, top + lane / 2, lane % 2 * 8), ACCESS_LOAD);
    for (int k = 0; k < DEPTH; k++)
        unfinished_add(step, &step->own->products, right_address(right, k, 8 * lane), ACCESS_LOAD);
    uint32_t own[4];
    memcpy(own, step->values + GROUP_TOTALS, sizeof own);
    if (memcmp(exchange(step, own, 4)[0], own, sizeof own) != 0)
        STEP_FAULT(step, "divergent matrix instruction: lane 0 has other descriptors");
}

static void take_totals(const Step *step) {
    for (int i = 0; i < GROUP_TOTALS; i++) {
        if (step->values[i] == unfinished_total) continue;
        if (!step->own->is_fenced) STEP_FAULT(step, "missing fence: a product starts from totals that the thread set");
        step->own->totals[i] = float_of(step->values[i]);
        step->values[i] = unfinished_total;
    }
    step->own->is_fenced = false;
}

void product_of_group(const Step *step) {
    Descriptor left = decode(step, step->values[GROUP_TOTALS]), right = decode(step, step->values[GROUP_TOTALS + 1]);
    int lane = step->thread->lane, top = (int)(step->thread->view.thread % GROUP_THREADS / WARP_LANES * 16);
    announce_reads(step, left, right, top);
    take_totals(step);
    float rows[2][DEPTH], column[DEPTH];
    for (int i = 0; i < 2 * DEPTH; i++)
        rows[i / DEPTH][i % DEPTH] = read_half(step, left_address(left, top + i / DEPTH * 8 + lane / 4, i % DEPTH));
    for (int i = 0; i < GROUP_COLUMNS / 4; i++) {
        for (int k = 0; k < DEPTH; k++)
            column[k] = read_half(step, right_address(right, k, i / 2 * 8 + lane % 4 * 2 + i % 2));
        float *total = &step->own->totals[i / 2 * 4 + i % 2];
        total[0] = add_products(total[0], rows[0], column);
        total[2] = add_products(total[2], rows[1], column);
    }
}

// The products are the warp's, so after the wait each lane comes after the reads of all.
void product_wait(const Step *step) {
    unfinished_wait(step, &step->own->products, ACCESS_LOAD);
    meeting_warp_barrier(&step->thread->view, step->point);
    if (!step->values) return;
    if (step->own->products.count) STEP_FAULT(step, "missing wait: totals are read while a product is under way");
    for (int i = 0; i < GROUP_TOTALS; i++)
        if (step->values[i] == unfinished_total) step->values[i] = bits_of(step->own->totals[i]);
}
