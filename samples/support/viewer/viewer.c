/* The window: its input, its pace and its status line. */
#include "support/viewer/viewer.h"

#include "support/basics.h"
#include "support/viewer/caption.h"
#include "support/viewer/hand.h"
#include "support/viewer/opengl.h"
#include "support/viewer/painter.h"

#include <stdio.h>
#include <stdlib.h>

#define KEYS                                                                                       \
    "drag: pull a body, or orbit   Shift drag: orbit   right drag: pan   wheel: zoom\n"            \
    "Space: pause   S: step   C: colours   K: contacts   B: bullet   R: restart   Esc: quit"

enum { SAMPLES_PER_PIXEL = 4 };
#define FRAME_SECONDS (1.0 / 60)
#define RADIANS_PER_PIXEL 0.005F
#define ZOOM_PER_NOTCH 0.88F
#define BULLET_SIZE 0.05F   /* its radius, over the camera's */
#define BULLET_FLIGHT 0.15F /* s, from the eye to the target */

struct viewer {
    GLFWwindow *window;
    painter *brush;
    const char *name;
    camera camera;
    double pointer_x, pointer_y;
    const scree_world *world; /* during viewer_update() */
    hand hand;
    bool paused, shows_contacts, restart_asked;
    colouring colours;
    int steps_asked, bullets_asked;
    scree_shape bullet;
    double frame_time; /* s, on the clock, of the last frame */
    double lag;        /* s by which the world's time may trail the clock's */
};

/* ---- Input ----------------------------------------------------------------------------------- */

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    (void)scancode, (void)modifiers;
    viewer *self = glfwGetWindowUserPointer(window);
    if (action == GLFW_RELEASE || (action == GLFW_REPEAT && key != GLFW_KEY_S)) {
        return;
    }
    switch (key) {
    case GLFW_KEY_SPACE:
        self->paused = !self->paused;
        break;
    case GLFW_KEY_S:
        self->paused = true;
        self->steps_asked++;
        break;
    case GLFW_KEY_C:
        self->colours = (self->colours + 1) % COLOURING_COUNT;
        break;
    case GLFW_KEY_K:
        self->shows_contacts = !self->shows_contacts;
        break;
    case GLFW_KEY_B:
        self->bullets_asked++;
        break;
    case GLFW_KEY_R:
        self->restart_asked = true;
        break;
    case GLFW_KEY_ESCAPE:
    case GLFW_KEY_Q:
        glfwSetWindowShouldClose(window, GLFW_TRUE);
        break;
    default:
        break;
    }
}

/* The unit direction from the eye through the pointer. */
static scree_vec3 pointer_way(const viewer *self, const viewpoint *view)
{
    int width = 1;
    int height = 1;
    glfwGetWindowSize(self->window, &width, &height);
    return viewpoint_direction(view, (float)((2 * self->pointer_x - width) / height),
                               (float)(1 - 2 * self->pointer_y / height));
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    viewer *self = glfwGetWindowUserPointer(window);
    if (button == GLFW_MOUSE_BUTTON_LEFT) {
        viewpoint view = camera_viewpoint(self->camera);
        bool grabs = action == GLFW_PRESS && !(modifiers & GLFW_MOD_SHIFT);
        self->hand = grabs ? hand_grab(self->world, &view, pointer_way(self, &view)) : (hand){0};
    }
}

static void on_pointer(GLFWwindow *window, double x, double y)
{
    viewer *self = glfwGetWindowUserPointer(window);
    camera *view = &self->camera;
    float right = (float)(x - self->pointer_x);
    float down = (float)(y - self->pointer_y);
    self->pointer_x = x;
    self->pointer_y = y;
    if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS && !self->hand.body.id) {
        view->yaw -= RADIANS_PER_PIXEL * right;
        view->pitch = fmaxf(-PI / 2, fminf(view->pitch + RADIANS_PER_PIXEL * down, PI / 2));
    } else if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_RIGHT) == GLFW_PRESS) {
        int height = 1;
        glfwGetWindowSize(window, NULL, &height);
        viewpoint axes = camera_viewpoint(*view);
        scree_vec3 shift = add_scaled(scaled(axes.right, -right), axes.up, down);
        view->target = add_scaled(view->target, shift, 2 * view->radius / (float)height);
    }
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    (void)sideways;
    camera *view = &((viewer *)glfwGetWindowUserPointer(window))->camera;
    view->radius = fmaxf(1e-3F, fminf(view->radius * powf(ZOOM_PER_NOTCH, (float)notches), 1e4F));
}

/* From the eye, at whatever is under the pointer. */
static void fire_bullet(viewer *self, scree_world *world)
{
    viewpoint view = camera_viewpoint(self->camera);
    scree_vec3 way = pointer_way(self, &view);
    if (!self->bullet.id) {
        self->bullet = scree_shape_create_sphere(world, 1);
    }
    scree_body_def def = scree_body_def_default();
    def.shape = self->bullet;
    def.scale = BULLET_SIZE * self->camera.radius;
    def.position = to_point(view.eye);
    def.linear_velocity = scaled(way, view.distance / BULLET_FLIGHT);
    def.material.density = 7800;
    def.ccd = SCREE_CCD_BULLET;
    def.user_data = SLATE;
    scree_body_create(world, &def);
    check_last_call();
}

/* ---- Frames ---------------------------------------------------------------------------------- */

static void show_status(const viewer *self, const scree_world *world, float red, int height)
{
    char colours[64] = "";
    if (self->colours == COLOUR_SPEED) {
        snprintf(colours, sizeof colours, ", by speed (red: %.3g m/s)", (double)red);
    } else if (self->colours == COLOUR_LOAD) {
        snprintf(colours, sizeof colours, ", by load (red: %.3g N)", (double)red);
    } else if (self->colours == COLOUR_SLEEP) {
        snprintf(colours, sizeof colours, ", by sleep (blue: asleep)");
    }
    scree_stats stats = scree_world_stats(world);
    char *status =
        format_text("%s at %.3f s: step %.2f ms, %zu bodies, %zu awake%s%s%s%s", self->name,
                    scree_world_time(world), stats.step_ms, stats.body_count, stats.awake_count,
                    colours, self->shows_contacts ? ", contacts" : "",
                    self->hand.body.id ? ", pulling" : "", self->paused ? ", paused" : "");
    char *caption = format_text("%s\n%s", status, KEYS);
    glfwSetWindowTitle(self->window, status);
    caption_draw(caption, height);
    free(caption);
    free(status);
}

static void draw(viewer *self, const scree_world *world)
{
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(self->window, &width, &height);
    viewpoint view = camera_viewpoint(self->camera);
    painter_begin(self->brush, view, width, height);
    float red = painter_draw_bodies(self->brush, world, self->colours);
    if (self->shows_contacts) {
        painter_draw_contacts(self->brush, world);
    }
    scree_vec3 ends[2];
    if (hand_ends(&self->hand, world, &view, pointer_way(self, &view), ends)) {
        painter_draw_line(self->brush, ends[0], ends[1], RED);
    }
    show_status(self, world, red, height);
    glfwSwapBuffers(self->window);
}

static _Noreturn void fail_to_open(void)
{
    const char *cause = NULL;
    glfwGetError(&cause);
    fail("cannot open a window: %s. --png and --vtk need no display", cause ? cause : "no reason");
}

viewer *viewer_open(const char *name, camera view)
{
    if (!glfwInit()) {
        fail_to_open();
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SAMPLES, SAMPLES_PER_PIXEL);
    GLFWwindow *window = glfwCreateWindow(1280, 720, name, NULL, NULL);
    if (!window) {
        fail_to_open();
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);

    viewer *self = allocate(1, sizeof *self);
    *self = (viewer){window, painter_create(), name, .camera = view};
    glfwGetCursorPos(window, &self->pointer_x, &self->pointer_y);
    glfwSetWindowUserPointer(window, self);
    glfwSetKeyCallback(window, on_key);
    glfwSetCursorPosCallback(window, on_pointer);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetScrollCallback(window, on_wheel);
    puts(KEYS);
    return self;
}

static viewer_request take_turn(viewer *self, scree_world *world)
{
    double now = clock_seconds();
    if (now - self->frame_time >= FRAME_SECONDS) {
        self->frame_time = now;
        glfwPollEvents();
        draw(self, world);
    }
    if (glfwWindowShouldClose(self->window)) {
        return VIEWER_QUIT;
    }
    if (self->restart_asked) {
        return VIEWER_RESTART;
    }
    for (; self->bullets_asked > 0; self->bullets_asked--) {
        fire_bullet(self, world);
    }
    if (self->steps_asked > 0) {
        self->steps_asked--;
        return VIEWER_STEP;
    }
    /* Time that was lost, to a pause or to slow steps, is not made up beyond a frame or two. */
    double lag = clock_seconds() - scree_world_time(world);
    self->lag = self->lag == 0 ? lag : fmax(self->lag, lag - 2 * FRAME_SECONDS);
    if (!self->paused && lag >= self->lag) {
        return VIEWER_STEP;
    }
    glfwWaitEventsTimeout(FRAME_SECONDS / 8);
    return VIEWER_WAIT;
}

viewer_request viewer_update(viewer *self, scree_world *world, float dt)
{
    self->world = world;
    viewer_request request = take_turn(self, world);
    if (request == VIEWER_STEP) {
        viewpoint view = camera_viewpoint(self->camera);
        hand_pull(&self->hand, world, &view, pointer_way(self, &view), dt);
    }
    return request;
}

static float key_balance(const viewer *self, int more, int less)
{
    return (float)((glfwGetKey(self->window, more) == GLFW_PRESS) -
                   (glfwGetKey(self->window, less) == GLFW_PRESS));
}

scree_vec3 viewer_arrows(const viewer *self)
{
    return vec3(key_balance(self, GLFW_KEY_RIGHT, GLFW_KEY_LEFT),
                key_balance(self, GLFW_KEY_UP, GLFW_KEY_DOWN), 0);
}

void viewer_pan(viewer *self, scree_vec3 shift)
{
    self->camera.target = add(self->camera.target, shift);
}

camera viewer_close(viewer *self)
{
    camera view = self->camera;
    painter_destroy(self->brush);
    glfwTerminate();
    free(self);
    return view;
}
