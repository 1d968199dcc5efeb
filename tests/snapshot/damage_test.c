/* Bad data is refused with its cause, and cheaply. */
#include "fairground.h"
#include "image.h"
#include "seal.h"
#include "support/refusal.h"

/* A refusal may cost an empty world, and no more. */
static scree_runtime frugal;
static const scree_runtime roomy = {.memory_limit = 8 << 20};

static image good;

static int save_fairground(void **state)
{
    (void)state;
    scree_world *world = scene_create();
    frugal.memory_limit = scree_world_stats(world).memory_bytes;
    scree_world_destroy(world);
    world = fair_create();
    scene_step(world, FAIR_SETTLING_STEPS);
    assert_ok(scree_body_destroy(world, fair_find(world, FAIR_FIRST_TOY)));
    good = image_of(world);
    scree_world_destroy(world);
    return 0;
}

static int free_image(void **state)
{
    (void)state;
    free(good.bytes);
    return 0;
}

static image copy_of_good(size_t spare)
{
    return (image){memcpy(calloc(good.size + spare, 1), good.bytes, good.size), good.size};
}

static void assert_bad(image data, const scree_runtime *runtime, const char *words)
{
    assert_that(scree_world_load(data.bytes, data.size, runtime) == NULL);
    assert_last_error(SCREE_BAD_DATA, words);
}

static void every_truncation_is_named(void **state)
{
    (void)state;
    for (size_t size = 0; size < good.size; size++) {
        test_context("%zu bytes", size);
        assert_bad((image){good.bytes, size}, &frugal, "truncated");
    }
    image longer = copy_of_good(1);
    longer.size++;
    assert_bad(longer, &frugal, "its header says");
    free(longer.bytes);
}

static void change_of_any_byte_is_found(void **state)
{
    (void)state;
    image data = copy_of_good(0);
    for (size_t at = 0; at < data.size; at++) {
        test_context("byte %zu", at);
        data.bytes[at] ^= (uint8_t)(1U << at % 7);
        assert_bad(data, &frugal, at < 8 ? "not a snapshot" : at < 24 ? "snapshot is" : "checksum");
        data.bytes[at] = good.bytes[at];
    }
    free(data.bytes);
}

static void newer_version_is_named(void **state)
{
    (void)state;
    test_context("version 3");
    image data = copy_of_good(0);
    data.bytes[8] = 3;
    assert_bad(data, &frugal, "newer format, version 3");
    free(data.bytes);
}

static void fields_of_a_later_version_are_refused(void **state)
{
    (void)state;
    test_context("version 2 that claims to be version 1");
    image data = copy_of_good(0);
    data.bytes[8] = 1;
    assert_bad(data, &roomy, "section WRLD");
    free(data.bytes);
}

static image with_extra_section(uint32_t tag)
{
    image data = copy_of_good(SCREE_SIZE_block_head + SCREE_SNAPSHOT_WORD);
    scree_writer out = {data.bytes, data.size};
    put_block_head(&out, (scree_snapshot_block){.tag = tag, .count = 1, .size = 3});
    data.size = out.size + SCREE_SNAPSHOT_WORD;
    seal_snapshot(data.bytes, data.size);
    return data;
}

static void unknown_section_is_skipped_only_if_optional(void **state)
{
    (void)state;
    test_context("an extra section");
    image data = with_extra_section(SCREE_TAG('N', 'O', 'T', 'E'));
    assert_bad(data, &roomy, "section NOTE is unknown");
    free(data.bytes);

    data = with_extra_section(SCREE_TAG('n', 'o', 't', 'e'));
    scree_world *world = image_load(data, 1);
    image again = image_of(world);
    assert_that(again.size == good.size && memcmp(again.bytes, good.bytes, good.size) == 0);
    scree_world_destroy(world);
    free(again.bytes);
    free(data.bytes);
}

/* Where the first item of a section starts. */
static size_t find_section(const char *tag)
{
    return offset_of_section(good, tag) + SCREE_SIZE_block_head;
}

/* The offsets are those of docs/snapshots.md. */
static void false_content_under_a_true_checksum_is_named(void **state)
{
    (void)state;
    enum { COUNT = -12, SIZE = -8, NOT_A_NUMBER = 0x7fc00000 };
    const uint32_t minus_one = 0xbf800000;
    const struct {
        const char *tag;
        int offset;
        uint32_t value;
        const char *words;
    } forgeries[] = {
        {"WRLD", 12, 0, "substeps is 0"},
        {"WRLD", 34, 1000, "1000 awake"},
        {"WRLD", 70, 1025, "max_substeps is 1025"},
        {"WRLD", 70, UINT32_MAX, "max_substeps is -1"},
        {"WRLD", 74, 0, "tolerance is 0"},
        {"WRLD", 74, NOT_A_NUMBER, "tolerance"},
        {"WRLD", 78, minus_one, "fall is -1"},
        {"WRLD", 78, NOT_A_NUMBER, "fall"},
        {"HULL", 0, 1 << 24, "claims 16777216 items"},
        {"HULL", 4, NOT_A_NUMBER, "points[0]"},
        {"SHAP", 5, 77, "kind 77"},
        {"SLOT", COUNT, 1 << 27, "claims 134217728 items"},
        {"SLOT", SIZE, 1 << 30, "runs past the end"},
        {"SLOT", 0, 2, "handles"},
        {"FREE", 0, 0, "slot 0 is missing, in use"},
        {"BODY", 0, 999, "slot 999"},
        {"BODY", 9, 999, "shape"},
        {"BODY", 17, 0, "scale is 0"},
        {"BODY", 25, 0x7ff80000, "position"},
        {"BODY", 45, 0x40000000, "unit length"},
        {"STAT", COUNT, 1, "there are 1 items"},
        {"STAT", 0, 5, "level 5"},
        {"STAT", 0, 8 << 8, "trend 8"},
        {"STAT", 3, NOT_A_NUMBER, "motion"},
        {"CONT", 0, 1 << 30, "slot"},
        {"ISLE", 1, 0, "cannot be asleep"},
        {"JFRE", 0, 0xffff, "slot 65535"},
        {"TUCH", 0, 999, "out of order"},
    };
    for (size_t i = 0; i < sizeof forgeries / sizeof *forgeries; i++) {
        test_context("section %s, offset %d", forgeries[i].tag, forgeries[i].offset);
        image data = copy_of_good(0);
        put_u32(
            &(scree_writer){data.bytes + find_section(forgeries[i].tag) + forgeries[i].offset, 0},
            forgeries[i].value);
        seal_snapshot(data.bytes, data.size);
        assert_bad(data, &roomy, forgeries[i].words);
        free(data.bytes);
    }
}

static void cause_comes_back_from_any_thread(void **state)
{
    (void)state;
    test_context("a bad scale in the last of five blocks");
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, 0.1);
    for (int i = 0; i < 5000; i++) {
        def.scale = i < 4999 ? 1 : 1.2345f;
        scene_add(world, def, (vector){i, 0, 0});
    }
    image data = image_of(world);
    uint8_t scale[4];
    put_f32(&(scree_writer){scale, 0}, def.scale);
    put_f32(&(scree_writer){memmem(data.bytes, data.size, scale, 4), 0}, -1);
    seal_snapshot(data.bytes, data.size);
    assert_bad(data, &(scree_runtime){.threads = 5},
               "scree_world_load: the snapshot is damaged: in section BODY, scale is -1");
    free(data.bytes);
    scree_world_destroy(world);
}

static void bad_arguments_and_a_small_limit_are_not_called_damage(void **state)
{
    (void)state;
    test_context("good data");
    assert_null(scree_world_load(NULL, 8, NULL));
    assert_last_error(SCREE_INVALID_ARGUMENT, "data is NULL");
    assert_null(scree_world_load(good.bytes, good.size, &(scree_runtime){.threads = -1}));
    assert_last_error(SCREE_INVALID_ARGUMENT, "runtime.threads");
    assert_null(scree_world_load(good.bytes, good.size, &frugal));
    assert_last_error(SCREE_OUT_OF_MEMORY, "memory_limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_named),
        cmocka_unit_test(change_of_any_byte_is_found),
        cmocka_unit_test(newer_version_is_named),
        cmocka_unit_test(fields_of_a_later_version_are_refused),
        cmocka_unit_test(unknown_section_is_skipped_only_if_optional),
        cmocka_unit_test(false_content_under_a_true_checksum_is_named),
        cmocka_unit_test(cause_comes_back_from_any_thread),
        cmocka_unit_test(bad_arguments_and_a_small_limit_are_not_called_damage),
    };
    return cmocka_run_group_tests(tests, save_fairground, free_image);
}
