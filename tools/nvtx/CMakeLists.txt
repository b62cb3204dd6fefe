find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include
  DOC "The folder that holds nvtx3/nvToolsExt.h")
if(NOT NVTX_INCLUDE_DIR)
  message(STATUS "nvtx_tool is left out: no NVTX 3 headers were found. Set NVTX_INCLUDE_DIR to the "
                 "folder that holds nvtx3/nvToolsExt.h to build it.")
  return()
endif()

lapse_add_tool(nvtx_tool labels.c nvtx_tool.c sections.c spans.c)
target_include_directories(nvtx_tool SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
target_link_libraries(nvtx_tool PRIVATE lapse_support)
