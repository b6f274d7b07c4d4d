// The pixels start as one group. The group that strays most from its mean, in any one channel, is cut there, until the
// palette is full or each group has one colour. giflib's own quantizer keeps only 5 bits of a channel.
#include "formats/picture/palette.h"
#include "formats/picture/render.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
    uint8_t channels[3];
    uint32_t position;
} Pixel;

typedef struct {
    Pixel *start, *end;
    double mean[3];
    int widest;   // the channel with the largest error
    double error; // its sum of squares, which is 0 only for a group of one colour
} Group;

static Group group_of(Pixel *start, Pixel *end) {
    uint64_t sums[3] = {0}, squares[3] = {0};
    for (const Pixel *pixel = start; pixel < end; pixel++) {
        for (int channel = 0; channel < 3; channel++) {
            uint64_t level = pixel->channels[channel];
            sums[channel] += level;
            squares[channel] += level * level;
        }
    }
    Group group = {start, end};
    for (int channel = 0; channel < 3; channel++) {
        group.mean[channel] = (double)sums[channel] / (double)(end - start);
        double error = (double)squares[channel] - group.mean[channel] * (double)sums[channel];
        if (error > group.error) group.error = error, group.widest = channel;
    }
    return group;
}

// Moves the pixels up to the mean to the front, and returns the first of the others.
static Pixel *partition(const Group *group) {
    int mean = (int)group->mean[group->widest];
    Pixel *middle = group->start;
    for (Pixel *next = group->start; next < group->end; next++) {
        Pixel pixel = *next;
        *next = *middle;
        *middle = pixel;
        middle += pixel.channels[group->widest] <= mean;
    }
    return middle;
}

static int cut_groups(Group groups[PALETTE_SIZE]) {
    for (int count = 1; count < PALETTE_SIZE; count++) {
        Group *worst = groups;
        for (Group *group = groups; group < groups + count; group++)
            if (group->error > worst->error) worst = group;
        if (worst->error == 0) return count;
        Pixel *middle = partition(worst);
        groups[count] = group_of(middle, worst->end);
        *worst = group_of(worst->start, middle);
    }
    return PALETTE_SIZE;
}

bool palette_choose(const Array *levels, Palette *palette, uint8_t *indices, Failure *failure) {
    size_t count = levels->shape[0] * levels->shape[1];
    Pixel *pixels = malloc(count * sizeof *pixels);
    if (!pixels) return failure_out_of_memory(failure, count * sizeof *pixels);
    for (uint32_t position = 0; position < count; position++) {
        Colour colour = render_colour_at(levels, position);
        pixels[position] = (Pixel){{colour.red, colour.green, colour.blue}, position};
    }
    Group groups[PALETTE_SIZE] = {group_of(pixels, pixels + count)};
    palette->count = cut_groups(groups);
    for (int index = 0; index < palette->count; index++) {
        const Group *group = &groups[index];
        palette->colours[index] = (Colour){lrint(group->mean[0]), lrint(group->mean[1]), lrint(group->mean[2])};
        for (const Pixel *pixel = group->start; pixel < group->end; pixel++) indices[pixel->position] = index;
    }
    free(pixels);
    return true;
}
