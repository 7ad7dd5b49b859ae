# sjp_install_relocated(file destination old_path new_path)
# Installs a file with a path in it replaced. Both `destination` and `new_path` are under the
# prefix, which `cmake --install --prefix` may choose long after configuring.
function(sjp_install_relocated file destination old_path new_path)
  cmake_path(GET file FILENAME name)
  install(CODE "
    get_filename_component(sjp_prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
    get_filename_component(sjp_folder \"${destination}\" ABSOLUTE BASE_DIR \"\${sjp_prefix}\")
    get_filename_component(sjp_path \"${new_path}\" ABSOLUTE BASE_DIR \"\${sjp_prefix}\")
    file(READ \"${file}\" sjp_text)
    string(REPLACE \"${old_path}\" \"\${sjp_path}\" sjp_text \"\${sjp_text}\")
    file(INSTALL \"${file}\" DESTINATION \"\${sjp_folder}\")
    file(WRITE \"\$ENV{DESTDIR}\${sjp_folder}/${name}\" \"\${sjp_text}\")
  ")
endfunction()
