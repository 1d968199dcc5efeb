/* --vtk: time series that ParaView opens.
 *
 * FOLDER/NAME.pvd has a point for each dynamic body, and FOLDER/scenery/scenery.pvd the triangles
 * of the others. Both are valid after every frame, so a run can be watched while it lasts. */
#ifndef SAMPLES_VTK_H
#define SAMPLES_VTK_H

#include <scree/scree.h>

typedef struct vtk_series vtk_series;

/* Makes the folder and its parents if need be. */
vtk_series *vtk_open(const char *folder, const char *name);

/* The same for one rank's part of a world. Each writes a piece of every frame, and the first lists
 * them all. */
vtk_series *vtk_open_part(const char *folder, const char *name, int rank, int ranks);

void vtk_write_frame(vtk_series *series, const scree_world *world);

void vtk_close(vtk_series *series);

#endif
