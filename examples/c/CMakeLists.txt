breccia_program(breccia-c-example newton_step.c)
target_link_libraries(breccia-c-example PRIVATE breccia::c)
