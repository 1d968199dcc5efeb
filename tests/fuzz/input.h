/* What the fuzzers share: reading values from their bytes, and stopping at a broken promise. */
#ifndef SCREE_TESTS_FUZZ_INPUT_H
#define SCREE_TESTS_FUZZ_INPUT_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <scree/scree.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require_at(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s is false. %s\n", file, line, text, scree_last_error().message);
        abort();
    }
}

#define require(condition) require_at(condition, #condition, __FILE__, __LINE__)

/* The bytes not yet read. Past their end, all are zero. */
typedef struct fuzz_input {
    const uint8_t *data;
    size_t size;
} fuzz_input;

static inline uint8_t input_byte(fuzz_input *input)
{
    if (input->size == 0)
        return 0;
    input->size--;
    return *input->data++;
}

static inline float input_signed(fuzz_input *input)
{
    return (float)(int8_t)input_byte(input);
}

/* Any bits are rarely a usable float, so most encodings draw from a lattice, where points often
 * coincide or line up, exactly or nearly. */
typedef enum fuzz_encoding { ANY_BITS, COARSE, FINE, SHAKEN, ENCODING_COUNT } fuzz_encoding;

typedef struct fuzz_lattice {
    fuzz_encoding encoding;
    float spacing, flattening, shear, offset, shake;
} fuzz_lattice;

static inline fuzz_lattice input_lattice(fuzz_input *input)
{
    fuzz_lattice lattice = {.encoding = input_byte(input) % ENCODING_COUNT};
    lattice.spacing = ldexpf(0.1f, (int)input_signed(input) / 4);
    lattice.flattening = ldexpf(1, -(input_byte(input) / 10));
    lattice.shear = input_signed(input) / 50;
    float offset = input_signed(input);
    lattice.offset = offset * offset * offset;
    lattice.shake = ldexpf(1, -8 - input_byte(input) / 10);
    return lattice;
}

static inline float input_coordinate(fuzz_input *input, const fuzz_lattice *lattice)
{
    if (lattice->encoding == ANY_BITS) {
        uint8_t bytes[sizeof(float)];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = input_byte(input);
        float value;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    if (lattice->encoding == FINE)
        return input_signed(input) / 16;
    float node = (float)(input_byte(input) % 5);
    return lattice->encoding == SHAKEN ? node + lattice->shake * input_signed(input) : node;
}

static inline scree_vec3 input_point(fuzz_input *input, const fuzz_lattice *lattice)
{
    float x = input_coordinate(input, lattice);
    float y = input_coordinate(input, lattice);
    float z = input_coordinate(input, lattice);
    if (lattice->encoding == ANY_BITS)
        return (scree_vec3){x, y, z};
    y = y * lattice->flattening + x * lattice->shear;
    return (scree_vec3){(x + lattice->offset) * lattice->spacing, y * lattice->spacing,
                        z * lattice->spacing};
}

static inline scree_world *fuzz_world_create(void)
{
    scree_world_def def = scree_world_def_default();
    def.runtime.threads = 1;
    scree_world *world = scree_world_create(&def);
    require(world != NULL);
    return world;
}

#endif
