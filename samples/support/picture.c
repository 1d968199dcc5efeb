/* Each ray from the eye that hits a body sends one ray on to the sun and one to the sky, which give
 * it soft shadows and dark crevices. A row of pixels is cast in bulk, on all threads. */
#include "support/picture.h"

#include "support/basics.h"
#include "support/census.h"

#include <stdlib.h>

#define SUNLIGHT ((scree_vec3){0.86F, 0.78F, 0.64F})
#define SKYLIGHT ((scree_vec3){0.42F, 0.48F, 0.58F})
#define BOUNCED_LIGHT ((scree_vec3){0.11F, 0.10F, 0.09F}) /* where the sky is hidden */
#define SUN_RADIUS 0.05F                                  /* rad */

/* These are in distances from the eye to the target. */
#define SIGHT 4.0F
#define HAZE_START 1.3F
#define SKY_REACH 0.15F
#define LIFT 2e-5F /* off a surface, so that its own rays miss it */

typedef struct renderer {
    const scree_world *world;
    viewpoint view;
    picture image;
    size_t rays_per_pixel, count; /* each array has `count` items, for one row */
    scree_ray *eye_rays, *rays;
    scree_hit *surfaces, *hits;
    scree_vec3 *colours, *light;
} renderer;

typedef struct spot {
    float u, v; /* from 0 to 1 */
} spot;

static float fraction_of(float value)
{
    return value - floorf(value);
}

/* A pixel's rays spread evenly over a square. The pattern shifts from pixel to pixel, and with
 * `salt`, so that what noise remains is fine-grained. */
static spot spread(const renderer *r, size_t ray, int row, float salt)
{
    size_t column = ray / r->rays_per_pixel;
    float index = (float)(ray % r->rays_per_pixel);
    float shift_u = fraction_of(0.7548777F * (float)column + 0.5698403F * (float)row + salt);
    float shift_v = 0.4142136F * (float)column + 0.7320508F * (float)row + salt;
    return (spot){(index + shift_u) / (float)r->rays_per_pixel,
                  fraction_of(0.618034F * index + shift_v)};
}

static scree_vec3 on_unit_sphere(spot at)
{
    float y = 1 - 2 * at.u;
    float ring = sqrtf(fmaxf(0, 1 - y * y));
    return vec3(ring * cosf(2 * PI * at.v), y, ring * sinf(2 * PI * at.v));
}

static void cast(const renderer *r, const scree_ray *rays, size_t count, bool glass,
                 scree_hit *hits)
{
    scree_filter filter = scree_filter_default();
    filter.mask = glass ? CATEGORY_GLASS : ~(uint64_t)CATEGORY_GLASS;
    scree_cast_rays(r->world, rays, count, &filter, hits);
    check_last_call();
}

static void find_surfaces(renderer *r, int row)
{
    float half_height = (float)r->image.height / 2;
    for (size_t i = 0; i < r->count; i++) {
        size_t column = i / r->rays_per_pixel;
        spot at = spread(r, i, row, 0);
        float x = ((float)column + at.v - (float)r->image.width / 2) / half_height;
        float y = 1 - ((float)row + at.u) / half_height;
        r->eye_rays[i] =
            (scree_ray){to_point(r->view.eye),
                        scaled(viewpoint_direction(&r->view, x, y), SIGHT * r->view.distance)};
    }
    cast(r, r->eye_rays, r->count, false, r->surfaces);
}

static scree_ray ray_from(const renderer *r, const scree_hit *surface, scree_vec3 direction,
                          float reach)
{
    scree_vec3 start =
        add_scaled(to_vec3(surface->point), surface->normal, LIFT * r->view.distance);
    return (scree_ray){to_point(start), scaled(direction, reach * r->view.distance)};
}

static void gather_skylight(renderer *r, int row)
{
    size_t count = 0;
    for (size_t i = 0; i < r->count; i++) {
        if (r->surfaces[i].body.id) {
            /* This sum favours directions by their cosine to the normal, as a matt surface does. */
            scree_vec3 way = add(r->surfaces[i].normal, on_unit_sphere(spread(r, i, row, 0.3F)));
            r->rays[count++] = ray_from(r, &r->surfaces[i], unit(way), SKY_REACH);
        }
    }
    cast(r, r->rays, count, false, r->hits);
    const scree_hit *hit = r->hits;
    for (size_t i = 0; i < r->count; i++) {
        if (r->surfaces[i].body.id) {
            r->light[i] = mix(BOUNCED_LIGHT, SKYLIGHT, hit->body.id ? hit->fraction : 1);
            hit++;
        }
    }
}

static bool faces_sun(const scree_hit *surface)
{
    return surface->body.id && dot(surface->normal, TOWARDS_SUN) > 0;
}

static void gather_sunlight(renderer *r, int row)
{
    size_t count = 0;
    for (size_t i = 0; i < r->count; i++) {
        if (faces_sun(&r->surfaces[i])) {
            scree_vec3 way =
                add_scaled(TOWARDS_SUN, on_unit_sphere(spread(r, i, row, 0.6F)), SUN_RADIUS);
            r->rays[count++] = ray_from(r, &r->surfaces[i], way, 1);
        }
    }
    cast(r, r->rays, count, false, r->hits);
    const scree_hit *hit = r->hits;
    for (size_t i = 0; i < r->count; i++) {
        if (faces_sun(&r->surfaces[i]) && !(hit++)->body.id) {
            r->light[i] =
                add_scaled(r->light[i], SUNLIGHT, dot(r->surfaces[i].normal, TOWARDS_SUN));
        }
    }
}

static void shade_surfaces(renderer *r)
{
    const scree_vec3 sky = colour_to_light(SKY);
    for (size_t i = 0; i < r->count; i++) {
        const scree_hit *surface = &r->surfaces[i];
        r->colours[i] = sky;
        if (surface->body.id) {
            scree_vec3 paint = colour_to_light(scree_body_user_data(r->world, surface->body));
            scree_vec3 light = r->light[i];
            scree_vec3 lit = vec3(paint.x * light.x, paint.y * light.y, paint.z * light.z);
            float haze = fmaxf(0, surface->fraction * SIGHT - HAZE_START) / (SIGHT - HAZE_START);
            r->colours[i] = mix(lit, sky, haze * (2 - haze));
        }
    }
}

/* Glass in front of a surface tints it, the more at a glancing angle. */
static void tint_behind_glass(renderer *r)
{
    for (size_t i = 0; i < r->count; i++) {
        r->rays[i] = r->eye_rays[i];
        if (r->surfaces[i].body.id) {
            r->rays[i].translation = scaled(r->rays[i].translation, r->surfaces[i].fraction);
        }
    }
    cast(r, r->rays, r->count, true, r->hits);
    for (size_t i = 0; i < r->count; i++) {
        if (r->hits[i].body.id) {
            scree_vec3 paint = colour_to_light(scree_body_user_data(r->world, r->hits[i].body));
            float glancing = 1 - fabsf(dot(r->hits[i].normal, unit(r->eye_rays[i].translation)));
            r->colours[i] = mix(r->colours[i], paint, 0.1F + 0.6F * glancing * glancing);
        }
    }
}

static uint8_t to_byte(float light)
{
    return (uint8_t)lroundf(255 * sqrtf(fminf(light, 1)));
}

static void store_row(renderer *r, int row)
{
    uint8_t *out = r->image.pixels + 3 * (size_t)row * (size_t)r->image.width;
    for (size_t first = 0; first < r->count; first += r->rays_per_pixel) {
        scree_vec3 mean = {0};
        for (size_t i = first; i < first + r->rays_per_pixel; i++) {
            mean = add_scaled(mean, r->colours[i], 1 / (float)r->rays_per_pixel);
        }
        *out++ = to_byte(mean.x);
        *out++ = to_byte(mean.y);
        *out++ = to_byte(mean.z);
    }
}

static bool has_glass(const scree_world *world)
{
    const scree_aabb everywhere = {{-1e6, -1e6, -1e6}, {1e6, 1e6, 1e6}};
    scree_filter filter = scree_filter_default();
    filter.mask = CATEGORY_GLASS;
    return scree_overlap_aabb(world, everywhere, &filter, NULL, 0) > 0;
}

static picture render(const scree_world *world, camera view, int width, int rays_per_pixel)
{
    int height = width * 9 / 16;
    size_t count = (size_t)width * (size_t)rays_per_pixel;
    renderer r = {.world = world,
                  .view = camera_viewpoint(view),
                  .image = {width, height, allocate((size_t)width * (size_t)height, 3)},
                  .rays_per_pixel = (size_t)rays_per_pixel,
                  .count = count,
                  .eye_rays = allocate(count, sizeof(scree_ray)),
                  .rays = allocate(count, sizeof(scree_ray)),
                  .surfaces = allocate(count, sizeof(scree_hit)),
                  .hits = allocate(count, sizeof(scree_hit)),
                  .colours = allocate(count, sizeof(scree_vec3)),
                  .light = allocate(count, sizeof(scree_vec3))};
    bool glass = has_glass(world);
    for (int row = 0; row < height; row++) {
        find_surfaces(&r, row);
        gather_skylight(&r, row);
        gather_sunlight(&r, row);
        shade_surfaces(&r);
        if (glass) {
            tint_behind_glass(&r);
        }
        store_row(&r, row);
    }
    free(r.eye_rays);
    free(r.rays);
    free(r.surfaces);
    free(r.hits);
    free(r.colours);
    free(r.light);
    return r.image;
}

static scree_shape copy_shape(scree_world *world, const census_shape *shape)
{
    if (shape->ball_radius > 0) {
        return scree_shape_create_sphere(world, shape->ball_radius);
    }
    uint32_t *indices = allocate(shape->corner_count, sizeof *indices);
    for (uint32_t i = 0; i < shape->corner_count; i++) {
        indices[i] = i;
    }
    scree_shape mesh = scree_shape_create_mesh(world, shape->corners, shape->corner_count, indices,
                                               shape->corner_count / 3);
    free(indices);
    return mesh;
}

/* The bodies as they stand, in open space. */
static scree_world *copy_cell(const scree_world *world)
{
    census all = {0};
    census_take(&all, world);
    scree_world_def settings = scree_world_def_default();
    settings.runtime.threads = scree_world_stats(world).threads;
    scree_world *copy = scree_world_create(&settings);
    check_last_call();
    for (size_t i = 0; i < all.shape_count; i++) {
        all.shapes[i].handle = copy_shape(copy, &all.shapes[i]);
        check_last_call();
    }
    for (size_t i = 0; i < all.count; i++) {
        all.defs[i].type = SCREE_STATIC;
        all.defs[i].shape = all.shapes[all.shape_indices[i]].handle;
    }
    scree_bodies_create(copy, all.defs, all.count, all.bodies);
    check_last_call();
    census_free(&all);
    return copy;
}

/* Rays would see a periodic cell repeat without end, from within. So one cell is drawn alone. */
picture picture_render(const scree_world *world, camera view, int width, int rays_per_pixel)
{
    scree_aabb cell = scree_world_cell(world);
    bool periodic =
        cell.upper.x > cell.lower.x || cell.upper.y > cell.lower.y || cell.upper.z > cell.lower.z;
    scree_world *copy = periodic ? copy_cell(world) : NULL;
    picture image = render(copy ? copy : world, view, width, rays_per_pixel);
    scree_world_destroy(copy);
    return image;
}
