add_subdirectory(engine)
add_subdirectory(replay)
add_subdirectory(lab)
