/* The one-call form, from C: a row of cells with a well on rate control in the first two. */
#include <breccia/interop/c/breccia.h>
#include <stdio.h>
#include <stdlib.h>

static void check(breccia_code code) {
  if (code == BRECCIA_OK) return;
  fprintf(stderr, "breccia: %s\n", breccia_message());
  exit(1);
}

int main(void) {
  const int row_offsets[] = {0, 2, 5, 7};
  const int columns[] = {0, 1, 0, 1, 2, 1, 2};
  const double values[] = {2, -1, -1, 3, -1, -1, 2};

  /* The well's one equation says that its two perforations inject 3 in all. */
  const int cells[] = {0, 1};
  const double coupling[] = {-1, -1}, d[] = {2}, rate[] = {3};
  const breccia_well well = {.equations = 1, .perforations = 2, .cells = cells, .b = coupling, .c = coupling, .d = d};

  /* The cells' right-hand side with the well eliminated: b - C^T inv(D) rate. */
  const double rhs[] = {1.5, 1.5, 0};
  const breccia_system system = {
      .pattern = {.block_rows = 3, .block_size = 1, .blocks = 7, .row_offsets = row_offsets, .columns = columns},
      .values = values,
      .rhs = rhs,
      .wells = &well,
      .well_count = 1};

  breccia_options* options = NULL;
  breccia_solver* solver = NULL;
  check(breccia_options_create(&options));
  check(breccia_options_set(options, "tolerance", "1e-10"));
  check(breccia_solver_create(&solver, NULL, NULL, options));
  breccia_options_destroy(options);

  double x[3], well_pressure = 0;
  breccia_result result;
  check(breccia_solve_system(solver, &system, x, &result)); /* once for each Newton step */
  check(breccia_recover_wells(solver, 1, rate, &well_pressure, 3, x, BRECCIA_HOST));
  printf("cells %.4f %.4f %.4f, well %.4f, after %d iterations\n", x[0], x[1], x[2], well_pressure, result.iterations);
  breccia_solver_destroy(solver);
  return 0;
}
