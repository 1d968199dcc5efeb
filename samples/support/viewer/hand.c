#include "support/viewer/hand.h"

#include "support/basics.h"

#define REACH 50.0F       /* in distances from the eye to the target */
#define SPRING_TURN 0.25F /* rad of the spring's swing in a step: well inside what is stable */
#define SPIN_KEPT 0.85F   /* in a step, so that what hangs from the hand stops swinging */

hand hand_grab(const scree_world *world, const viewpoint *view, scree_vec3 way)
{
    scree_filter filter = scree_filter_default();
    filter.mask = ~(uint64_t)CATEGORY_GLASS;
    scree_ray ray = {to_point(view->eye), scaled(way, REACH * view->distance)};
    scree_hit hit = scree_cast_ray(world, ray, &filter);
    if (!hit.body.id || scree_body_mass(world, hit.body) == 0) {
        return (hand){0};
    }
    scree_pose pose = scree_body_pose(world, hit.body);
    pose.rotation.w = -pose.rotation.w; /* the inverse */
    return (hand){hit.body,
                  rotate(pose.rotation, subtract(to_vec3(hit.point), to_vec3(pose.position))),
                  dot(subtract(to_vec3(hit.point), view->eye), view->forward)};
}

bool hand_ends(const hand *self, const scree_world *world, const viewpoint *view, scree_vec3 way,
               scree_vec3 ends[2])
{
    if (!self->body.id || !scree_body_exists(world, self->body)) {
        return false;
    }
    ends[0] = transform(scree_body_pose(world, self->body), self->grip);
    ends[1] = add_scaled(view->eye, way, self->depth / dot(way, view->forward));
    return true;
}

void hand_pull(const hand *self, scree_world *world, const viewpoint *view, scree_vec3 way,
               float dt)
{
    scree_vec3 ends[2];
    if (!hand_ends(self, world, view, way, ends)) {
        return;
    }
    float rate = SPRING_TURN / dt;
    scree_vec3 velocity = scree_body_linear_velocity(world, self->body);
    scree_vec3 spin = scree_body_angular_velocity(world, self->body);
    scree_vec3 pull = scaled(subtract(ends[1], ends[0]), rate * rate);
    /* A far pointer would whirl the body about its grip, so no more than this acts there. */
    float most = rate * rate * length(self->grip);
    scree_vec3 at_grip = length(pull) > most ? scaled(unit(pull), most) : pull;
    scree_vec3 at_centre = add_scaled(subtract(pull, at_grip), velocity, -2 * rate);
    float mass = scree_body_mass(world, self->body);
    scree_body_set_velocity(world, self->body, add_scaled(velocity, at_centre, dt),
                            scaled(spin, SPIN_KEPT));
    scree_body_apply_force(world, self->body, scaled(at_grip, mass), to_point(ends[0]));
    check_last_call();
}
