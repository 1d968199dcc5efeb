/* A user's program, valid as C and as C++: drops tilted boxes, checks that they land, and prints
 * the world's hash. Its own arithmetic is exact, so that its compiler's flags cannot change the
 * hash. */
#include <inttypes.h>
#include <stdio.h>

#include <scree/scree.h>

static int complain(const char *message)
{
    fprintf(stderr, "drop: %s\n", message);
    return 1;
}

static int drop_boxes(scree_world *world)
{
    scree_body_def ground = scree_body_def_default();
    ground.type = SCREE_STATIC;
    ground.shape = scree_shape_create_plane(world);
    scree_body last = scree_body_create(world, &ground);

    scree_vec3 half_extents = {0.5f, 0.25f, 0.375f};
    scree_body_def box = scree_body_def_default();
    box.shape = scree_shape_create_box(world, half_extents);
    for (int i = 0; i < 8 && last.id; i++) {
        box.position.x = 0.25 * i;
        box.position.y = 1 + 1.5 * i;
        box.rotation.x = 0.125f * (float)i;
        box.angular_velocity.z = (float)i;
        last = scree_body_create(world, &box);
    }
    if (!last.id)
        return complain(scree_last_error().message);

    for (int step = 0; step < 192; step++)
        if (scree_world_step(world, 0.015625f) != SCREE_OK)
            return complain(scree_last_error().message);
    double height = scree_body_pose(world, last).position.y;
    if (height < 0.2 || height > 6)
        return complain("the last box has not landed");
    printf("Scree %s: %016" PRIx64 "\n", scree_version(), scree_world_hash(world));
    return 0;
}

int main(void)
{
    scree_world_def def = scree_world_def_default();
    scree_world *world = scree_world_create(&def);
    if (!world)
        return complain(scree_last_error().message);
    int result = drop_boxes(world);
    scree_world_destroy(world);
    return result;
}
