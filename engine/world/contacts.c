/* Reading the last step's contacts and loads. */
#include "world/checks.h"

size_t scree_world_read_contacts(const scree_world *world, scree_contact *out, size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_world(world) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    scree_team team = scree_world_team(world);
    return scree_list_contacts((scree_contact_request){&world->bodies, &team, out, capacity});
}

size_t scree_body_read_contacts(const scree_world *world, scree_body body, scree_contact *out,
                                size_t capacity)
{
    SCREE_ENTER();
    if (scree_check_body(world, "body", body) != SCREE_OK ||
        scree_check_array("out", out, capacity) != SCREE_OK) {
        return 0;
    }
    /* No caller can see the index, so the world is still constant to them. */
    scree_world *own = (scree_world *)world;
    scree_team team = scree_world_team(world);
    return scree_list_contacts_of((scree_contact_request){&world->bodies, &team, out, capacity},
                                  handle_slot(body), &own->events.owners, &own->memory);
}

scree_status scree_bodies_read_loads(const scree_world *world, const scree_body *bodies,
                                     size_t count, scree_load *out)
{
    SCREE_ENTER();
    SCREE_TRY(scree_check_bodies(world, bodies, count));
    SCREE_TRY(scree_check_array("out", out, count));
    scree_world *own = (scree_world *)world;
    scree_team team = scree_world_team(world);
    scree_load_request request = {&world->bodies, &team, world->pace.last_dt, bodies, count, out};
    SCREE_TRY(
        scree_explain(&own->memory, scree_read_loads(request, &own->events.owners, &own->memory)));
    if (world->bodies.part) {
        world->bodies.part->add_loads(world->bodies.part, bodies, count, out);
    }
    return SCREE_OK;
}
