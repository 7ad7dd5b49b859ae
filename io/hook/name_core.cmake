# Puts the core in `folder` under the build's name, with the sjp.lua that loads it.
file(READ ${version_file} SJP_VERSION)
file(GLOB earlier ${folder}/sjp_core_*.so)
file(REMOVE ${folder}/sjp.lua ${earlier})
file(COPY_FILE ${core} ${folder}/sjp_core_${SJP_VERSION}.so)
configure_file(${CMAKE_CURRENT_LIST_DIR}/sjp.lua ${folder}/sjp.lua @ONLY)
