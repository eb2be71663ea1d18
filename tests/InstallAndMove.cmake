# Installs BUILD_DIR and moves the tree to PREFIX, so that every end-to-end test also shows that
# an install is relocatable.
set(first_place "${PREFIX}-before-move")
file(REMOVE_RECURSE "${PREFIX}" "${first_place}")
execute_process(COMMAND "${CMAKE_COMMAND}" --install "${BUILD_DIR}" --config "${CONFIG}"
                        --prefix "${first_place}"
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${first_place}" "${PREFIX}")
