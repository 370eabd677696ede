/* breccia for C, and for whatever can call C. The calls mirror BlockMatrix, Options and Solver.
 *
 * No exception leaves them. Kokkos is started by the first call that needs it, unless the caller has
 * started it, and is then finalised at exit. A handle serves one thread at a time. */
#ifndef BRECCIA_INTEROP_C_BRECCIA_H
#define BRECCIA_INTEROP_C_BRECCIA_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** After any code but BRECCIA_OK, breccia_message gives the cause, and every handle stays usable. */
typedef enum breccia_code {
  BRECCIA_OK = 0,
  BRECCIA_NOT_CONVERGED = 1, /**< A numerical failure. The result's status says which. */
  BRECCIA_BAD_INPUT = 2,
  BRECCIA_PATTERN_CHANGED = 3,
  BRECCIA_OUT_OF_MEMORY = 4,
  BRECCIA_OTHER_ERROR = 5
} breccia_code;

typedef enum breccia_status {
  BRECCIA_CONVERGED = 0,
  BRECCIA_ITERATION_LIMIT = 1,
  BRECCIA_BREAKDOWN = 2,
  BRECCIA_SINGULAR_BLOCK = 3,
  BRECCIA_NON_FINITE = 4,
  BRECCIA_STOPPED = 5,
  BRECCIA_NOT_RUN = 6 /**< The call was refused. */
} breccia_status;

/** The type behind each void pointer. */
typedef enum breccia_scalar { BRECCIA_DOUBLE = 0, BRECCIA_FLOAT32 = 1 } breccia_scalar;
/** Where a call's arrays lie. Without a GPU the two are the same. */
typedef enum breccia_memory { BRECCIA_HOST = 0, BRECCIA_DEVICE = 1 } breccia_memory;

typedef struct breccia_options breccia_options;
typedef struct breccia_matrix breccia_matrix;
typedef struct breccia_solver breccia_solver;

/** Square block CSR, with 0-based indices and row-major blocks. */
typedef struct breccia_pattern {
  int block_rows;
  int block_size;
  int blocks;
  const int* row_offsets; /**< block_rows + 1 of them. */
  const int* columns;
} breccia_pattern;

/** One well of A - C^T inv(D) B, on the host and in double. Leave what it does not need zero. */
typedef struct breccia_well {
  int equations; /**< Of the well, or of each segment. */
  int perforations;
  const int* cells;
  const double* b; /**< A row-major block of equations x block_size for each perforation. */
  const double* c;
  const double* d; /**< Row-major equations x equations; of a multisegment well, in the order of d_rows. */
  int inverted;    /**< Whether a standard well's d is the inverse of D. */

  int segments;               /**< 0 for a standard well. */
  const int* segment_offsets; /**< segments + 1 offsets into the perforations. */
  const int* d_offsets;       /**< Scalar compressed columns: segments * equations + 1 offsets into d_rows. */
  const int* d_rows;

  int shared; /**< Whether it may span ranks. */
  int64_t id; /**< Of a shared well: from 0, and the same on each rank. */
} breccia_well;

typedef struct breccia_result {
  breccia_status status;
  int iterations;
  double relative_residual; /**< The true one, wells included. */
  double convergence_rate;
  int64_t failed_row;    /**< Or -1. */
  const double* history; /**< iterations + 1 relative residuals, until the solver's next solve. */
  double upload_seconds, update_seconds, solve_seconds, download_seconds;
} breccia_result;

/** Why this thread's last call did not return BRECCIA_OK; empty if it did. */
const char* breccia_message(void);
const char* breccia_version(void);

/** Lets a GPU copy a host array directly. Unpin it before it is freed. Without a GPU these do nothing. */
breccia_code breccia_pin(const void* array, int64_t bytes);
breccia_code breccia_unpin(const void* array);

breccia_code breccia_options_create(breccia_options** options);
breccia_code breccia_options_set(breccia_options* options, const char* key, const char* value);
/** Like the other two destroy calls, it takes NULL. */
void breccia_options_destroy(breccia_options* options);

/** The pattern is copied. */
breccia_code breccia_matrix_create(breccia_matrix** matrix, breccia_scalar scalar, const breccia_pattern* pattern,
                                   breccia_memory memory);
/** Collective, as are then all calls on it and its solvers. The pattern is this rank's, on the host, with
 *  `column_ids` in place of its columns. `row_ids` may be NULL if ids run from 0 through the ranks.
 *  `communicator` is from MPI_Comm_c2f. */
breccia_code breccia_matrix_create_distributed(breccia_matrix** matrix, breccia_scalar scalar, int communicator,
                                               const breccia_pattern* pattern, const int64_t* column_ids,
                                               const int64_t* row_ids);
breccia_code breccia_matrix_set_values(breccia_matrix* matrix, int64_t count, const void* values,
                                       breccia_memory memory);
/** Where to assemble in place, in device memory. */
breccia_code breccia_matrix_values(breccia_matrix* matrix, void** values);
/** Its solvers keep what they need. */
void breccia_matrix_destroy(breccia_matrix* matrix);

/** `second` is factorised in place of `matrix`, unless NULL. NULL options are the defaults. With a NULL
 *  matrix, the first breccia_solve_system brings one. */
breccia_code breccia_solver_create(breccia_solver** solver, const breccia_matrix* matrix, const breccia_matrix* second,
                                   const breccia_options* options);
void breccia_solver_destroy(breccia_solver* solver);

/** All that a simulator has for one Newton step. */
typedef struct breccia_system {
  breccia_pattern pattern;
  const void* values;
  const void* rhs;
  const breccia_well* wells;
  int well_count;
  breccia_scalar scalar;
  breccia_memory memory;  /**< Of the pattern, values, rhs and x. */
  int x_holds_guess;      /**< If 0, x is not read. */
  int pattern_may_change; /**< If 0, a new pattern is BRECCIA_PATTERN_CHANGED. Otherwise the solver starts anew. */
} breccia_system;

/** Uploads, updates and solves, on one rank. The analysis lasts while the pattern stays the same. Here and
 *  below, `result` may be NULL. */
breccia_code breccia_solve_system(breccia_solver* solver, const breccia_system* system, void* x,
                                  breccia_result* result);

breccia_code breccia_set_wells(breccia_solver* solver, int count, const breccia_well* wells);
breccia_code breccia_set_weights(breccia_solver* solver, int64_t size, const void* weights, breccia_memory memory);
breccia_code breccia_set_criteria(breccia_solver* solver, double tolerance, double absolute_tolerance,
                                  int max_iterations);

/** Returns 0 to go on. */
typedef int (*breccia_callback)(void* context, int iteration, double relative_residual);
/** On device arrays, complete on return. Anything but 0 ends the call with BRECCIA_OTHER_ERROR. */
typedef int (*breccia_map)(void* context, int64_t size, const void* input, void* output);
/** A NULL function removes the last. */
breccia_code breccia_set_callback(breccia_solver* solver, breccia_callback callback, void* context);
breccia_code breccia_set_operator(breccia_solver* solver, breccia_map map, breccia_map transposed, void* context);
breccia_code breccia_set_preconditioner(breccia_solver* solver, breccia_map map, breccia_map transposed, void* context);

breccia_code breccia_update(breccia_solver* solver);
/** x holds a guess on entry. */
breccia_code breccia_solve(breccia_solver* solver, int64_t size, const void* rhs, void* x, breccia_memory memory,
                           breccia_result* result);
breccia_code breccia_solve_transposed(breccia_solver* solver, int64_t size, const void* rhs, void* x,
                                      breccia_memory memory, breccia_result* result);
breccia_code breccia_precondition(breccia_solver* solver, int64_t size, const void* r, void* z, breccia_memory memory);

/** rhs -= C^T inv(D) w, where w is on the host and has all wells' right-hand sides. */
breccia_code breccia_eliminate_wells(breccia_solver* solver, int64_t unknowns, const double* w, int64_t size, void* rhs,
                                     breccia_memory memory);
/** y = inv(D) (w - B x), on the host. A NULL w is zero. */
breccia_code breccia_recover_wells(breccia_solver* solver, int64_t unknowns, const double* w, double* y, int64_t size,
                                   const void* x, breccia_memory memory);

breccia_code breccia_save(breccia_solver* solver, const char* path, int64_t size, const void* rhs, const void* guess,
                          breccia_memory memory);
/** Fills two host arrays of block_rows ints. */
breccia_code breccia_permutation(breccia_solver* solver, int block_rows, int* positions, int* rows);
/** `what` is "metrics", "metrics_json", "hierarchy", or the key of an option, whose value in force it gives. The
 *  text lasts until the next such call on the solver. */
breccia_code breccia_describe(breccia_solver* solver, const char* what, const char** text);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
