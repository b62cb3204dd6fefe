# lib/python/lapse. One build serves every Python from 3.10 on.
add_library(lapse_python MODULE native.c scope.c)
lapse_configure(lapse_python)
target_compile_definitions(lapse_python PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(lapse_python PRIVATE Python3::Module lapse::lapse)
set(package ${PROJECT_BINARY_DIR}/lib/python/lapse)
set_target_properties(lapse_python PROPERTIES
  OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/../..)
install(TARGETS lapse_python LIBRARY DESTINATION lib/python/lapse)

foreach(file __init__.py _load.py _native.pyi _scope.py _workers.py py.typed)
  configure_file(lapse/${file} ${package}/${file} COPYONLY)
  install(FILES lapse/${file} DESTINATION lib/python/lapse)
endforeach()
