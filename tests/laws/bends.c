/* A ball runs twice round the inside of a wall of many straight pieces, at up to a radian a step,
 * with no gravity, friction or bounce. At each corner it keeps the cosine of the turn of its speed.
 * Its speed and its travel are within 10% of that, and it stays inside. */
#include "laws/draw.h"
#include "laws/families.h"

enum { MOST_PIECES = 192 };

typedef struct lane {
    double radius; /* from the centre to the middle of each piece's face */
    int pieces;
} lane;

static void add_mesh_wall(trial *scene, lane wall, double half_height, scree_body_def def)
{
    scree_vec3 vertices[MOST_PIECES][2];
    uint32_t indices[2 * MOST_PIECES][3];
    uint32_t count = 2 * (uint32_t)wall.pieces;
    double corner = wall.radius / cos(M_PI / wall.pieces);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t level = i % 2;
        double angle = 2 * M_PI * (i - level + 1) / count;
        vertices[i / 2][level] = vector_round(
            (vector){corner * cos(angle), corner * sin(angle), level ? half_height : -half_height});
        for (uint32_t k = 0; k < 3; k++)
            indices[i][k] = (i + k) % count;
    }
    def.shape = scree_shape_create_mesh(scene->world, (const scree_vec3 *)vertices, count,
                                        (const uint32_t *)indices, count);
    trial_add(scene, def);
}

/* It lies in the plane of X and Y, and a piece's middle is on X. */
static void add_wall(trial *scene, lane wall, double ball_radius)
{
    static const char *const names[] = {"boxes", "capsules", "facets"};
    scree_body_def def = scree_body_def_default();
    def.type = SCREE_STATIC;
    def.material.friction = 0;
    /* Only in a plane does a ball stay on the crest of a capsule. */
    int kind = draw_integer(scene, 0, 2);
    kind = kind == 1 && !scene->planar ? 0 : kind;
    verdict_describe(scene->result, "bend of %d %s, %.2g m across", wall.pieces, names[kind],
                     2 * wall.radius);
    if (kind == 2) {
        add_mesh_wall(scene, wall, 2 * ball_radius, def);
        return;
    }
    float half_thickness = (float)(ball_radius * draw_magnitude(scene, 0.1, 1));
    double middle = wall.radius + half_thickness;
    float half_length = (float)(middle * tan(M_PI / wall.pieces));
    scree_vec3 half = {half_thickness, half_length, (float)(2 * ball_radius)};
    def.shape = kind == 0 ? scree_shape_create_box(scene->world, half)
                          : scree_shape_create_capsule(scene->world, half_thickness, half_length);
    for (int i = 0; i < wall.pieces; i++) {
        def.rotation = rotation_about(Z_AXIS, 2 * M_PI * i / wall.pieces);
        def.position = vector_rotate(def.rotation, (vector){middle, 0, 0});
        trial_add(scene, def);
    }
}

/* The corners that a ball has passed since it left the middle of a side, were it to lose its speed
 * evenly. `sides` is how many its first speed would have taken it along. */
static double corners_passed(double sides, double turn)
{
    double loss = -log(cos(turn));
    return log1p(loss * sides) / loss;
}

void bend_run(trial *scene)
{
    scene->planar = draw_chance(scene, 0.5);
    trial_open(scene, 0, 1);
    double radius = draw_magnitude(scene, 0.01, 0.5);
    lane wall = {.radius = radius * draw_magnitude(scene, 3, 30)};
    wall.pieces = (int)draw_magnitude(scene, 32, MOST_PIECES);
    add_wall(scene, wall, radius);

    double track = wall.radius - radius, turn = 2 * M_PI / wall.pieces;
    double side = 2 * track * tan(turn / 2);
    double speed = draw_magnitude(scene, 0.05, 1) * track / scene->dt;
    verdict_describe(scene->result, "ball of %.2g m at %.2g m/s, %.2f rad a step", 2 * radius,
                     speed, speed * scene->dt / track);
    solid form = solid_sphere(scene, 2 * radius);
    scree_body_def def = draw_body(scene);
    def.material.friction = 0;
    def.linear_velocity.y = (float)speed;
    trial_add_solid(scene, &form, (vector){track, 0, 0}, def);

    double corners = 0, angle = 0;
    while (corners < 2 * wall.pieces && trial_step(scene, INFINITY)) {
        corners = corners_passed(speed * trial_time(scene) / side, turn);
        body_state ball = trial_state(scene, 0);
        angle += remainder(atan2(ball.centre.y, ball.centre.x) - angle, 2 * M_PI);
        double kept = vector_length(ball.velocity) / (speed * pow(cos(turn), corners));
        trial_observe(scene, "speed-error", fabs(kept - 1), 0.1);
        trial_observe(scene, "travel-error", fabs(angle / (corners * turn) - 1), 0.1);
        trial_observe(scene, "escape", hypot(ball.centre.x, ball.centre.y) / wall.radius, 1);
    }
}
