/* Walls and pyramids, one brick deep and 8 to 45 rows high, are built at rest. They are asleep in
 * 15 s, and their top never moves by 1% of their height.
 *
 * Every brick has its centre over what carries it, and all loads are vertical, so rigid bricks
 * would stand for ever. */
#include "laws/draw.h"
#include "laws/families.h"
#include "laws/measure.h"

enum { MAX_ROWS = 45, MAX_COLUMNS = 12, FLOOR_SAMPLES = 5 };

static void add_floor(trial *scene, double half_width, scree_material material)
{
    static const char *const names[] = {"plane", "box", "height field"};
    static const float heights[FLOOR_SAMPLES * FLOOR_SAMPLES] = {0};
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.material = material;
    float half = (float)(half_width * scene->options.scale);
    int kind = draw_integer(scene, 0, 2);
    if (kind == 0) {
        def.shape = scree_shape_create_plane(scene->world);
    } else if (kind == 1) {
        def.shape = scree_shape_create_box(scene->world, (scree_vec3){half, half / 8, half});
        def.position.y = -half_width / 8;
    } else {
        def.shape = scree_shape_create_height_field(scene->world, heights, FLOOR_SAMPLES,
                                                    FLOOR_SAMPLES, 2 * half / (FLOOR_SAMPLES - 1));
        def.position = (vector){-half_width, 0, -half_width * draw_uniform(scene, 0.9, 1.1)};
    }
    trial_add(scene, def);
    verdict_describe(scene->result, "on a %s", names[kind]);
}

int masonry_build(trial *scene)
{
    trial_open(scene, GRAVITY, 1);
    bool pyramid = draw_chance(scene, 0.5);
    int rows = draw_integer(scene, 8, MAX_ROWS);
    int columns = pyramid ? rows : draw_integer(scene, 4, MAX_COLUMNS);
    double height = draw_magnitude(scene, 0.05, 1);
    vector size = {height, height, height};
    if (draw_chance(scene, 0.75)) {
        size.x *= draw_uniform(scene, 1, 3.5);
        size.z *= draw_uniform(scene, 1, 2);
    }
    double gap = draw_chance(scene, 0.4) ? 0 : draw_uniform(scene, 0, 0.05) * size.x;
    double pitch = size.x + gap;
    bool hulls = draw_chance(scene, 0.15);
    scree_body_def def = scree_body_def_default();
    def.material.density = (float)draw_magnitude(scene, 600, 3000);
    def.material.friction = (float)draw_uniform(scene, 0.3, 0.9);
    if (draw_chance(scene, 0.25))
        def.material.restitution = (float)draw_uniform(scene, 0, 0.5);
    verdict_describe(scene->result,
                     "%s %d high and %d wide, %s %.2g x %.2g x %.2g m, gap %.2g m, friction %.2f, "
                     "e %.2f",
                     pyramid ? "pyramid" : "wall", rows, columns, hulls ? "hulls" : "boxes", size.x,
                     size.y, size.z, gap, def.material.friction, def.material.restitution);
    add_floor(scene, columns * pitch, def.material);

    solid brick = solid_brick(scene, size, hulls);
    solid half_brick = solid_brick(scene, (vector){(size.x - gap) / 2, size.y, size.z}, hulls);
    int below_top = 0;
    for (int row = 0; row < rows; row++) {
        below_top = scene->body_count;
        int count = columns - (pyramid ? row : row % 2);
        double y = (row + 0.5) * height;
        for (int i = 0; i < count; i++)
            trial_add_solid(scene, &brick, (vector){(i - (count - 1) / 2.0) * pitch, y, 0}, def);
        /* Half bricks square the ends of a running bond. */
        for (int side = -1; side <= 1 && !pyramid && row % 2; side += 2)
            trial_add_solid(scene, &half_brick, (vector){side * (count / 2.0 + 0.25) * pitch, y, 0},
                            def);
    }
    return scene->body_count - below_top;
}

void masonry_run(trial *scene)
{
    int count = masonry_build(scene), first = scene->body_count - count;
    vector built[MAX_COLUMNS + 1] = {{0}};
    for (int i = 0; i < count; i++)
        built[i] = trial_state(scene, first + i).centre;
    double height = built[0].y + trial_state(scene, 0).centre.y;
    double moved = 0;
    while (!trial_is_asleep(scene) && trial_step(scene, 15)) {
        moved = 0;
        for (int i = 0; i < count; i++)
            moved = fmax(moved, vector_distance(trial_state(scene, first + i).centre, built[i]));
        /* It is let go at once, and the top falls freely until the load has reached it. That is
         * found after one step, and may take two more. */
        double fall = GRAVITY * pow(3 * scene->dt, 2) / 2;
        trial_observe(scene, "top-swung", (moved - fall) / height, 0.01);
    }
    trial_observe(scene, "top-moved", moved / height, 0.01);
    observe_sleep(scene, 15);
}
