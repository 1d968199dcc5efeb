/* A step's first look at the bodies: what all ranks must agree on, and how far bodies reach. */
#ifndef SCREE_MPI_SURVEY_H
#define SCREE_MPI_SURVEY_H

#include "mpi/domain.h"

typedef struct scree_survey {
    /* Of this rank's dynamic bodies. */
    scree_region bounds; /* around their positions */
    float longest_reach;
    bool has_new_scenery;

    /* Of all ranks'. */
    uint64_t total, busiest;  /* counts: the sum, and the greatest */
    float usual_reach;        /* m: few bodies have a longer one */
    float bullet_reach;       /* m: the longest of any SCREE_CCD_BULLET */
    uint64_t identity_stride; /* 0 unless some body is new; else more than any rank has slots */
    bool has_fast_body;       /* one that could begin an impact */
} scree_survey;

/* Collective. It changes nothing that lasts, and leaves each body's reach in its `span`. */
scree_status scree_take_survey(scree_survey *survey, scree_domain *domain, float dt);

/* Gives each new dynamic body the identity `first` + its slot. */
void scree_name_bodies(scree_domain *domain, uint64_t first);

/* Gives new scenery the identities that it gets on every rank, and indexes all of it. */
scree_status scree_name_scenery(scree_domain *domain);

#endif
