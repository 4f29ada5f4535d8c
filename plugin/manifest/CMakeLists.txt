# The compiler and the host library both link this.
add_library(oxide_manifest STATIC condition.cpp expression.cpp json.cpp)
target_include_directories(oxide_manifest PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/plugin>)
target_link_libraries(oxide_manifest PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Boost::headers>)
