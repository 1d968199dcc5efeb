#include "support/looks.h"

#include "support/basics.h"

static scree_vec3 channels(uint64_t colour)
{
    return vec3((float)(colour >> 16 & 255), (float)(colour >> 8 & 255), (float)(colour & 255));
}

uint32_t palette(float share)
{
    static const uint32_t stops[] = {0x24507A, 0x2A9D9A, 0xF2DFA7, 0xF2A541, 0xD8452E};
    const size_t last = COUNT_OF(stops) - 1;
    float place = fminf(fmaxf(share, 0), 0.9999F) * (float)last;
    size_t stop = (size_t)place;
    scree_vec3 colour = mix(channels(stops[stop]), channels(stops[stop + 1]), place - (float)stop);
    return (uint32_t)colour.x << 16 | (uint32_t)colour.y << 8 | (uint32_t)colour.z;
}

/* A gamma of 2 is near enough to sRGB's, and is undone by a square root. */
scree_vec3 colour_to_light(uint64_t user_data)
{
    scree_vec3 colour = scaled(channels(user_data), 1.0F / 255);
    return vec3(colour.x * colour.x, colour.y * colour.y, colour.z * colour.z);
}

viewpoint camera_viewpoint(camera view)
{
    scree_quat turn = turn_then(turn_about(X_AXIS, -view.pitch), turn_about(Y_AXIS, view.yaw));
    scree_vec3 forward = rotate(turn, vec3(0, 0, -1));
    float distance = view.radius / VIEW_SLOPE;
    return (viewpoint){add_scaled(view.target, forward, -distance), rotate(turn, X_AXIS),
                       rotate(turn, Y_AXIS), forward, distance};
}

scree_vec3 viewpoint_direction(const viewpoint *view, float x, float y)
{
    scree_vec3 aside = add_scaled(scaled(view->right, x), view->up, y);
    return unit(add_scaled(view->forward, aside, VIEW_SLOPE));
}
