/* Rays against a search that knows each solid only by how far outside it a point is. */
#include "queries/yard.h"

static vector minus(vector a, vector b)
{
    return vector_add(a, vector_scale(b, -1));
}

/* Convex in `p`, and at most 0 inside. */
static double level(yard_form form, vector p)
{
    switch (form) {
    case YARD_SPHERE:
        return vector_length(p) - YARD_RADIUS;
    case YARD_BOX:
        return fmax(fabs(p.x) - box_half.x, fmax(fabs(p.y) - box_half.y, fabs(p.z) - box_half.z));
    case YARD_CAPSULE:
        p.y = fmax(fabs(p.y) - YARD_HALF_HEIGHT, 0);
        return vector_length(p) - YARD_RADIUS;
    case YARD_CYLINDER:
        return fmax(hypot(p.x, p.z) - YARD_RADIUS, fabs(p.y) - YARD_HALF_HEIGHT);
    case YARD_HULL:
        p = minus(p, hull_centre);
        return fabs(p.x) + fabs(p.y) + fabs(p.z) - 0.5;
    default:
        return p.y;
    }
}

typedef struct segment {
    vector origin, travel;
} segment;

typedef struct answer {
    double fraction; /* INFINITY: a miss */
    vector normal;
    uint32_t part;
} answer;

static const answer miss = {.fraction = INFINITY};

static vector along(segment ray, double t)
{
    return vector_add(ray.origin, vector_scale(ray.travel, t));
}

static vector slope(yard_form form, vector p)
{
    const double h = 1e-8;
    double here = level(form, p);
    return (vector){level(form, (vector){p.x + h, p.y, p.z}) - here,
                    level(form, (vector){p.x, p.y + h, p.z}) - here,
                    level(form, (vector){p.x, p.y, p.z + h}) - here};
}

/* Narrows in on the deepest point, and then halves the way to it. */
static answer meet_solid(yard_form form, segment ray, uint32_t part)
{
    if (level(form, ray.origin) <= 0) {
        return (answer){0, vector_scale(ray.travel, -1), part};
    }
    double outside = 0;
    double inside = 1;
    for (int i = 0; i < 70; i++) {
        double third = (inside - outside) / 3;
        if (level(form, along(ray, outside + third)) < level(form, along(ray, inside - third))) {
            inside -= third;
        } else {
            outside += third;
        }
    }
    if (level(form, along(ray, inside)) > 0) {
        return miss;
    }
    outside = 0;
    for (int i = 0; i < 50; i++) {
        double middle = (outside + inside) / 2;
        *(level(form, along(ray, middle)) > 0 ? &outside : &inside) = middle;
    }
    return (answer){inside, slope(form, along(ray, inside)), part};
}

static answer meet_triangle(const scree_vec3 *corners, segment ray, uint32_t part)
{
    vector a = minus(vector_from(corners[1]), vector_from(corners[0]));
    vector b = minus(vector_from(corners[2]), vector_from(corners[0]));
    vector from = minus(ray.origin, vector_from(corners[0]));
    vector normal = vector_cross(a, b);
    double rise = vector_dot(normal, ray.travel);
    double t = -vector_dot(normal, from) / rise;
    double u = vector_dot(vector_cross(from, b), ray.travel) / rise;
    double v = vector_dot(vector_cross(a, from), ray.travel) / rise;
    bool met = t >= 0 && t <= 1 && u >= 0 && v >= 0 && u + v <= 1;
    return met ? (answer){t, vector_scale(normal, -rise), part} : miss;
}

static answer earlier(answer a, answer b)
{
    return b.fraction < a.fraction ? b : a;
}

static answer meet_form(yard_form form, segment ray)
{
    const float y = field_height;
    const scree_vec3 cell[6] = {{0, y, 0}, {2, y, 0}, {0, y, 2}, {2, y, 2}, {2, y, 0}, {0, y, 2}};
    if (form == YARD_MESH || form == YARD_FIELD) {
        const scree_vec3 *corners = form == YARD_MESH ? mesh_corners : cell;
        return earlier(meet_triangle(corners, ray, 0), meet_triangle(corners + 3, ray, 1));
    }
    if (form != YARD_COMPOUND) {
        return meet_solid(form, ray, 0);
    }
    segment left = ray;
    left.origin.x += part_offset;
    ray.origin.x -= part_offset;
    return earlier(meet_solid(YARD_SPHERE, left, 0), meet_solid(YARD_BOX, ray, 1));
}

static answer meet_body(yard_form form, const scree_body_def *def, scree_ray ray)
{
    double shrink = 1 / (double)def->scale;
    segment local = {
        vector_scale(vector_unrotate(def->rotation, minus(ray.origin, def->position)), shrink),
        vector_scale(vector_unrotate(def->rotation, vector_from(ray.translation)), shrink)};
    /* Every form but the plane lies within 3 m of its origin. */
    if (form != YARD_PLANE &&
        vector_length(vector_cross(local.origin, local.travel)) > 3 * vector_length(local.travel)) {
        return miss;
    }
    answer met = meet_form(form, local);
    met.normal = vector_rotate(def->rotation, met.normal);
    return met;
}

static int hits_by_form[YARD_FORM_COUNT], misses, starts_inside;

static void check_ray(const yard *self, scree_ray ray, const scree_filter *filter, scree_hit hit)
{
    answer best = miss;
    uint32_t found = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        answer met =
            yard_admits(self, i, filter) ? meet_body(self->forms[i], &self->defs[i], ray) : miss;
        bool lower_slot = (uint32_t)self->bodies[i].id < (uint32_t)self->bodies[found].id;
        if (met.fraction < best.fraction || (met.fraction == best.fraction && lower_slot)) {
            best = met;
            found = i;
        }
    }
    if (isinf(best.fraction)) {
        assert_that(hit.body.id == 0);
        misses++;
        return;
    }
    segment whole = {ray.origin, vector_from(ray.translation)};
    assert_that(hit.body.id == self->bodies[found].id);
    assert_that(hit.part == best.part || self->forms[found] == YARD_FIELD);
    assert_below(vector_distance(hit.point, along(whole, best.fraction)), 2e-4);
    assert_below(vector_distance(hit.point, along(whole, hit.fraction)), 1e-5);
    assert_below(vector_distance(vector_from(hit.normal),
                                 vector_scale(best.normal, 1 / vector_length(best.normal))),
                 1e-3);
    hits_by_form[self->forms[found]]++;
    starts_inside += hit.fraction == 0;
}

static void check_rays(yard *self, int count)
{
    for (int i = 0; i < count; i++) {
        scree_ray ray = {.origin = yard_pose(self).position};
        ray.translation = yard_translation(self);
        scree_filter filter = yard_filter(self);
        check_ray(self, ray, &filter, scree_cast_ray(self->world, ray, &filter));
    }
}

static void rays_agree_with_brute_force_through_steps_sleep_and_edits(void **state)
{
    (void)state;
    yard_live(check_rays, 200);
    for (int form = 0; form < YARD_FORM_COUNT; form++) {
        assert_above(hits_by_form[form], 20);
    }
    assert_above(misses, 100);
    assert_above(starts_inside, 20);
}

static size_t bodies_pierced;

static void check_piercing_rays(yard *self, int rays)
{
    for (int n = 0; n < rays; n++) {
        scree_ray ray = {.origin = yard_pose(self).position};
        ray.translation = yard_translation(self);
        scree_filter filter = yard_filter(self);
        scree_hit hits[YARD_CAPACITY];
        size_t count = scree_cast_ray_all(self->world, ray, &filter, hits, YARD_CAPACITY);
        size_t expected = 0;
        for (uint32_t i = 0; i < self->count; i++) {
            answer met = meet_body(self->forms[i], &self->defs[i], ray);
            if (yard_admits(self, i, &filter) && !isinf(met.fraction)) {
                size_t at = 0;
                while (at < count && hits[at].body.id != self->bodies[i].id) {
                    at++;
                }
                assert_that(at < count);
                segment whole = {ray.origin, vector_from(ray.translation)};
                assert_below(vector_distance(hits[at].point, along(whole, met.fraction)), 2e-4);
                assert_above(vector_dot(vector_from(hits[at].normal), met.normal),
                             0.999 * vector_length(met.normal));
                assert_that(at == 0 || hits[at - 1].fraction <= hits[at].fraction);
                expected++;
            }
        }
        assert_near(count, expected, 0);
        scree_hit nearest[3] = {0};
        assert_near(scree_cast_ray_all(self->world, ray, &filter, nearest, 2), count, 0);
        for (size_t k = 0; k < 3; k++) {
            assert_that(nearest[k].body.id == (k < count && k < 2 ? hits[k].body.id : 0));
        }
        bodies_pierced += count > 2 ? count : 0;
    }
}

static void a_ray_lists_every_body_on_it_nearest_first(void **state)
{
    (void)state;
    yard_live(check_piercing_rays, 100);
    assert_above(bodies_pierced, 30);
}

static void a_very_long_ray_finds_the_nearer_of_two_small_bodies(void **state)
{
    (void)state;
    static yard self;
    for (yard_form form = 0; form <= YARD_CYLINDER; form++) {
        yard_open(&self, 1, (vector){0, -1e7, 0}, 1);
        scree_body_def def = scene_body(self.shapes[form]);
        def.scale = 0.002f;
        scene_add(self.world, def, (vector){0, 0, 1e6 + 0.004});
        scree_body nearer = scene_add(self.world, def, (vector){0, 0, 1e6});
        for (int power = 0; power <= 32; power += 8) {
            float length = (float)(2e6 * pow(10, power));
            test_context("form %d, length %g", form, (double)length);
            scree_hit hit =
                scree_cast_ray(self.world, (scree_ray){{0, 0, 0}, {0, 0, length}}, NULL);
            assert_that(hit.body.id == nearer.id);
            assert_near(hit.point.z, 1e6 - 0.002 * YARD_RADIUS, 1e-8);
            assert_near(hit.fraction * length, 1e6, 0.2);
            assert_near(hit.normal.z, -1, 1e-6);
        }
        scree_world_destroy(self.world);
    }
}

static void a_ray_of_no_length_finds_the_body_that_holds_it(void **state)
{
    (void)state;
    static yard self;
    for (yard_form form = 0; form <= YARD_HULL; form++) {
        test_context("form %d", form);
        yard_open(&self, 1, (vector){0, 0, 0}, 1);
        scree_body body = scene_add(self.world, scene_body(self.shapes[form]), (vector){0, 0, 0});
        scree_hit hit = scree_cast_ray(self.world, (scree_ray){.origin = {0.3, 0.1, 0}}, NULL);
        assert_that(hit.body.id == body.id && hit.fraction == 0);
        assert_near(vector_length(vector_from(hit.normal)), 1, 1e-6);
        assert_that(!scree_cast_ray(self.world, (scree_ray){.origin = {0, 0, 0.38}}, NULL).body.id);
        scree_world_destroy(self.world);
    }
}

/* Every ray meets every box, which is more than a flight of rays can keep track of. */
static void bulk_rays_find_the_outermost_of_many_nested_balls(void **state)
{
    (void)state;
    enum { BALLS = 3000, RAYS = 40 };
    scree_world *world = scene_create();
    scree_body_def def = scene_ball(world, 1);
    scree_body outermost = {0};
    for (int i = 0; i < BALLS; i++) {
        def.scale = 1 + 1e-5f * (float)(i * 7 % BALLS);
        scree_body ball = scene_add_static(world, def, (vector){0, 0, 0});
        outermost = i * 7 % BALLS == BALLS - 1 ? ball : outermost;
    }
    test_random random = {1};
    scree_ray rays[RAYS];
    for (int i = 0; i < RAYS; i++) {
        scree_vec3 way = random_unit_vector(&random);
        rays[i] = (scree_ray){vector_scale(vector_from(way), -1.1), way};
    }
    scree_hit hits[RAYS];
    assert_ok(scree_cast_rays(world, rays, RAYS, NULL, hits));
    for (int i = 0; i < RAYS; i++) {
        assert_that(hits[i].body.id == outermost.id);
        assert_near(hits[i].fraction, 0.1 - 1e-5 * (BALLS - 1), 1e-6);
    }
    scree_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_agree_with_brute_force_through_steps_sleep_and_edits),
        cmocka_unit_test(a_ray_lists_every_body_on_it_nearest_first),
        cmocka_unit_test(a_very_long_ray_finds_the_nearer_of_two_small_bodies),
        cmocka_unit_test(a_ray_of_no_length_finds_the_body_that_holds_it),
        cmocka_unit_test(bulk_rays_find_the_outermost_of_many_nested_balls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
