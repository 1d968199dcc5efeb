#include "support/viewer/shaders.h"

#include "support/basics.h"

/* The clipping planes, in distances from the eye to the target. */
#define NEAR 0.02F
#define FAR 50.0F

static const char shared[] =
    "#version 330 core\n"
    "uniform vec3 right, up, forward, sun;\n"
    "uniform vec4 lens;\n"
    "vec4 project(vec3 p) {\n"
    "    float depth = dot(p, forward);\n"
    "    return vec4(lens.xy * vec2(dot(p, right), dot(p, up)), lens.z * depth + lens.w, depth);\n"
    "}\n"
    "vec3 rotate(vec4 q, vec3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }\n"
    "vec4 shade(vec4 colour, vec3 normal) {\n"
    "    float light = 0.3 + 0.15 * normal.y + 0.75 * max(0, dot(normal, sun));\n"
    "    return vec4(colour.rgb * sqrt(light), colour.a);\n"
    "}\n";

static const char attributes[] = "layout(location = 0) in vec3 corner;\n"
                                 "layout(location = 1) in vec3 normal;\n"
                                 "layout(location = 2) in vec4 place;\n" /* w is the scale */
                                 "layout(location = 3) in vec4 turn;\n"
                                 "layout(location = 4) in vec4 colour;\n"
                                 "flat out vec4 paint;\n";

static const char outputs[] = "flat in vec4 paint;\n"
                              "out vec4 pixel;\n";

static const char solid_vertex[] = "void main() {\n"
                                   "    vec3 p = place.xyz + rotate(turn, corner * place.w);\n"
                                   "    vec3 n = rotate(turn, normal);\n"
                                   "    paint = shade(colour, faceforward(n, p, n));\n"
                                   "    gl_Position = project(p);\n"
                                   "}\n";

static const char line_vertex[] =
    "void main() {\n"
    "    paint = colour;\n"
    "    gl_Position = project(place.xyz + rotate(turn, corner * place.w));\n"
    "}\n";

static const char flat_fragment[] = "void main() { pixel = paint; }\n";

/* The square faces the eye and touches the front of the ball, so it covers its outline. */
static const char ball_vertex[] =
    "out vec3 ray;\n"
    "flat out vec4 ball;\n"
    "flat out vec3 pole;\n"
    "void main() {\n"
    "    vec3 away = normalize(place.xyz);\n"
    "    vec3 across = normalize(cross(away, up));\n"
    "    ray = place.xyz + place.w * (corner.x * across + corner.y * cross(across, away) - away);\n"
    "    ball = place;\n"
    "    pole = rotate(turn, vec3(0, 1, 0));\n"
    "    paint = colour;\n"
    "    gl_Position = project(ray);\n"
    "}\n";

/* A darker belt shows the ball's spin. */
static const char ball_fragment[] =
    "in vec3 ray;\n"
    "flat in vec4 ball;\n"
    "flat in vec3 pole;\n"
    "void main() {\n"
    "    vec3 way = normalize(ray);\n"
    "    vec3 miss = (way * dot(way, ball.xyz) - ball.xyz) / ball.w;\n"
    "    if (dot(miss, miss) > 1) discard;\n"
    "    vec3 normal = miss - way * sqrt(1 - dot(miss, miss));\n"
    "    vec4 surface = project(ball.xyz + normal * ball.w);\n"
    "    gl_FragDepth = 0.5 + 0.5 * surface.z / surface.w;\n"
    "    pixel = shade(paint, normal);\n"
    "    pixel.rgb *= abs(dot(normal, pole)) < 0.15 ? 0.85 : 1;\n"
    "}\n";

static void attach(GLuint program, GLenum stage, const char *declarations, const char *body)
{
    const char *sources[] = {shared, declarations, body};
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

GLuint shader_build(shader kind)
{
    static const char *const vertex_bodies[SHADER_COUNT] = {solid_vertex, ball_vertex, line_vertex};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, attributes, vertex_bodies[kind]);
    attach(program, GL_FRAGMENT_SHADER, outputs,
           kind == SHADER_BALL ? ball_fragment : flat_fragment);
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

void shader_use(GLuint program, const viewpoint *view, float aspect)
{
    glUseProgram(program);
    set_vector(program, "right", view->right);
    set_vector(program, "up", view->up);
    set_vector(program, "forward", view->forward);
    set_vector(program, "sun", TOWARDS_SUN);
    glUniform4f(glGetUniformLocation(program, "lens"), 1 / (VIEW_SLOPE * aspect), 1 / VIEW_SLOPE,
                (FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR) * view->distance);
}
