// The map is a path through Oklab, Björn Ottosson's colour space in which equal distances look about equal. Lightness
// and hue move at a steady pace, and the chroma dips in the middle, where sRGB has little room.
#include "formats/picture/colour_map.h"
#include <math.h>

static uint8_t encode_srgb(double light) {
    light = fmin(fmax(light, 0), 1);
    return (uint8_t)lround(255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055));
}

static double cube(double x) { return x * x * x; }

static Colour from_oklab(double lightness, double a, double b) {
    // The responses of the eye's long, medium and short cones.
    double l = cube(lightness + 0.3963377774 * a + 0.2158037573 * b);
    double m = cube(lightness - 0.1055613458 * a - 0.0638541728 * b);
    double s = cube(lightness - 0.0894841775 * a - 1.2914855480 * b);
    return (Colour){encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                    encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                    encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

void colour_map_fill(Colour map[COLOUR_MAP_SIZE]) {
    for (int i = 0; i < COLOUR_MAP_SIZE; i++) {
        double t = (double)i / (COLOUR_MAP_SIZE - 1);
        double hue = (315 - 212 * t) * M_PI / 180;
        double chroma = 0.095 + 0.26 * (t - 0.4) * (t - 0.4);
        map[i] = from_oklab(0.24 + 0.69 * t, chroma * cos(hue), chroma * sin(hue));
    }
}
