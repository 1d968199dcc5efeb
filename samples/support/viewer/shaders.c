#include "support/viewer/shaders.h"

#include "support/basics.h"

/* The clipping planes, in distances from the eye to the target. */
#define NEAR 0.02F
#define FAR 50.0F

/* The shadows cover this many of them to each side of the target, and reach this far in depth. */
#define SHADOW_WIDTH 1.0F
#define SHADOW_DEPTH 3.0F

/* `shadow` is the place of the target, and the width that the shadows cover. */
static const char shared[] =
    "uniform vec3 right, up, forward, sun, sky;\n"
    "uniform vec4 lens, shadow, grid;\n"
    "uniform float shadow_depth;\n"
    "vec3 seen_from_sun(vec3 p) {\n"
    "    vec3 across = normalize(cross(sun, vec3(0, 1, 0)));\n"
    "    p -= shadow.xyz;\n"
    "    return vec3(vec2(dot(p, across), dot(p, cross(across, sun))) / shadow.w,\n"
    "                -dot(p, sun) / shadow_depth);\n"
    "}\n"
    "vec4 project(vec3 p) {\n"
    "    if (FOR_SUN) return vec4(seen_from_sun(p), 1);\n"
    "    float depth = dot(p, forward);\n"
    "    return vec4(lens.xy * vec2(dot(p, right), dot(p, up)), lens.z * depth + lens.w, depth);\n"
    "}\n"
    "vec3 rotate(vec4 q, vec3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }\n";

static const char attributes[] = "layout(location = 0) in vec3 corner;\n"
                                 "layout(location = 1) in vec3 normal;\n"
                                 "layout(location = 2) in vec4 place;\n" /* w is the scale */
                                 "layout(location = 3) in vec4 turn;\n"
                                 "layout(location = 4) in vec4 colour;\n"
                                 "flat out vec4 paint;\n";

/* A point is looked up a little off its surface, which would otherwise shade itself. Shadows fade
 * toward the edge of what they cover. */
static const char lighting[] =
    "uniform sampler2DShadow depths;\n"
    "flat in vec4 paint;\n"
    "out vec4 pixel;\n"
    "float sunlight(vec3 p, vec3 normal) {\n"
    "    float texel = 1.0 / textureSize(depths, 0).x;\n"
    "    vec3 seen = seen_from_sun(p + normal * (4 * texel * shadow.w));\n"
    "    float lit = 0;\n"
    "    for (int k = 0; k < 4; k++)\n"
    "        lit += texture(depths, 0.5 + 0.5 * seen + texel * vec3(k % 2 - 0.5, k / 2 - 0.5, "
    "0));\n"
    "    vec3 far = abs(seen);\n"
    "    return mix(lit / 4, 1, smoothstep(0.85, 1, max(far.x, max(far.y, far.z))));\n"
    "}\n"
    "vec4 shade(vec3 p, vec3 normal) {\n"
    "    float direct = 0.7 * max(0, dot(normal, sun)) * sunlight(p, normal);\n"
    "    return vec4(paint.rgb * sqrt(0.33 + 0.13 * normal.y + direct), paint.a);\n"
    "}\n";

static const char solid_vertex[] = "out vec3 point;\n"
                                   "flat out vec3 facing;\n"
                                   "void main() {\n"
                                   "    point = place.xyz + rotate(turn, corner * place.w);\n"
                                   "    facing = rotate(turn, normal);\n"
                                   "    paint = colour;\n"
                                   "    gl_Position = project(point);\n"
                                   "}\n";

/* `grid` is the eye's place and the spacing, or 0 for none. Lines are a pixel wide, and fade where
 * they crowd. The ground fades into the sky. */
static const char solid_fragment[] =
    "in vec3 point;\n"
    "flat in vec3 facing;\n"
    "float lines(vec2 cells) {\n"
    "    vec2 width = fwidth(cells);\n"
    "    vec2 near = clamp(1 - abs(fract(cells + 0.5) - 0.5) / width, 0, 1);\n"
    "    near *= 1 - smoothstep(0.05, 0.3, width);\n"
    "    return max(near.x, near.y);\n"
    "}\n"
    "void main() {\n"
    "    if (FOR_SUN) return;\n"
    "    pixel = shade(point, faceforward(facing, point, facing));\n"
    "    if (grid.w > 0) {\n"
    "        vec2 cells = (point.xz + grid.xz) / grid.w;\n"
    "        pixel.rgb *= 1 - 0.13 * lines(cells) - 0.17 * lines(cells / 10);\n"
    "        pixel.rgb = mix(pixel.rgb, sky, smoothstep(1.3, 7, length(point) / "
    "length(shadow.xyz)));\n"
    "    }\n"
    "}\n";

static const char line_vertex[] =
    "void main() {\n"
    "    paint = colour;\n"
    "    gl_Position = project(place.xyz + rotate(turn, corner * place.w));\n"
    "}\n";

static const char line_fragment[] = "void main() { pixel = paint; }\n";

/* The square faces the eye and touches the front of the ball, so it covers its outline. */
static const char ball_vertex[] =
    "out vec3 ray;\n"
    "flat out vec4 ball;\n"
    "flat out vec3 pole;\n"
    "void main() {\n"
    "    vec3 away = FOR_SUN ? -sun : normalize(place.xyz);\n"
    "    vec3 across = normalize(cross(away, FOR_SUN ? vec3(0, 1, 0) : up));\n"
    "    ray = place.xyz + place.w * (corner.x * across + corner.y * cross(across, away) - away);\n"
    "    ball = place;\n"
    "    pole = rotate(turn, vec3(0, 1, 0));\n"
    "    paint = colour;\n"
    "    gl_Position = project(ray);\n"
    "}\n";

/* A darker belt shows the ball's spin. Alpha is the share of the pixel that the ball covers. */
static const char ball_fragment[] =
    "in vec3 ray;\n"
    "flat in vec4 ball;\n"
    "flat in vec3 pole;\n"
    "void main() {\n"
    "    vec3 way = FOR_SUN ? -sun : normalize(ray);\n"
    "    vec3 miss = (ray - ball.xyz - way * dot(way, ray - ball.xyz)) / ball.w;\n"
    "    float off = length(miss);\n"
    "    float cover = 0.5 + (1 - off) / max(length(dFdx(miss)), length(dFdy(miss)));\n"
    "    if (cover < (FOR_SUN ? 0.5 : 0.1)) discard;\n"
    "    vec3 normal = miss / max(off, 1) - way * sqrt(max(1 - off * off, 0));\n"
    "    vec4 surface = project(ball.xyz + normal * ball.w);\n"
    "    gl_FragDepth = 0.5 + 0.5 * surface.z / surface.w;\n"
    "    if (FOR_SUN) return;\n"
    "    pixel = shade(ball.xyz + normal * ball.w, normal);\n"
    "    pixel.rgb *= mix(0.85, 1, smoothstep(0.12, 0.18, abs(dot(normal, pole))));\n"
    "    pixel.a *= min(cover, 1);\n"
    "}\n";

static void attach(GLuint program, GLenum stage, bool for_sun, const char *body)
{
    const char *sources[] = {"#version 330 core\n",
                             for_sun ? "#define FOR_SUN true\n" : "#define FOR_SUN false\n", shared,
                             stage == GL_VERTEX_SHADER ? attributes : lighting, body};
    GLuint object = glCreateShader(stage);
    glShaderSource(object, COUNT_OF(sources), sources, NULL);
    glCompileShader(object);
    GLint compiled = GL_FALSE;
    glGetShaderiv(object, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024] = "";
        glGetShaderInfoLog(object, sizeof log, NULL, log);
        fail("the OpenGL driver cannot compile a shader: %s", log);
    }
    glAttachShader(program, object);
    glDeleteShader(object);
}

GLuint shader_build(shader kind, bool for_sun)
{
    static const char *const vertex_bodies[SHADER_COUNT] = {solid_vertex, ball_vertex, line_vertex};
    static const char *const fragment_bodies[SHADER_COUNT] = {solid_fragment, ball_fragment,
                                                              line_fragment};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, for_sun, vertex_bodies[kind]);
    attach(program, GL_FRAGMENT_SHADER, for_sun, fragment_bodies[kind]);
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        fail("the OpenGL driver cannot link a shader: %s", log);
    }
    return program;
}

static void set_vector(GLuint program, const char *name, scree_vec3 value)
{
    glUniform3f(glGetUniformLocation(program, name), value.x, value.y, value.z);
}

static void set_four(GLuint program, const char *name, scree_vec3 value, float last)
{
    glUniform4f(glGetUniformLocation(program, name), value.x, value.y, value.z, last);
}

/* m: the power of ten that puts 3 to 30 lines of the grid across the image's height. */
static float grid_spacing(const viewpoint *view)
{
    return powf(10, floorf(log10f(2 * VIEW_SLOPE * view->distance / 3)));
}

void shader_use(GLuint program, const viewpoint *view, float aspect, bool has_grid)
{
    glUseProgram(program);
    set_vector(program, "right", view->right);
    set_vector(program, "up", view->up);
    set_vector(program, "forward", view->forward);
    set_vector(program, "sun", TOWARDS_SUN);
    scree_vec3 sky = colour_to_light(SKY);
    set_vector(program, "sky", vec3(sqrtf(sky.x), sqrtf(sky.y), sqrtf(sky.z)));
    set_four(program, "shadow", scaled(view->forward, view->distance),
             SHADOW_WIDTH * view->distance);
    glUniform1f(glGetUniformLocation(program, "shadow_depth"), SHADOW_DEPTH * view->distance);
    set_four(program, "grid", view->eye, has_grid ? grid_spacing(view) : 0);
    glUniform4f(glGetUniformLocation(program, "lens"), 1 / (VIEW_SLOPE * aspect), 1 / VIEW_SLOPE,
                (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR) * view->distance);
}
