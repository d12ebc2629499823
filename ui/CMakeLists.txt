millrace_sources(sources)
add_library(millrace_ui STATIC ${sources})
millrace_use_moc(millrace_ui)
target_link_libraries(millrace_ui
  PUBLIC millrace_runtime Qt6::Widgets
  PRIVATE Qt6::Svg QCustomPlotQt6::QCustomPlotQt6 ${QSCINTILLA_LIBRARY})
target_compile_definitions(millrace_ui PRIVATE QCUSTOMPLOT_USE_LIBRARY MILLRACE_VERSION="${PROJECT_VERSION}")
target_compile_options(millrace_ui PRIVATE $<$<CONFIG:Release>:-O1>) # The hot loops are Qt's, and this compiles sooner.
target_compile_options(millrace_ui PRIVATE -UQT_NO_FOREACH) # qcustomplot.h uses it.
target_precompile_headers(millrace_ui PRIVATE
  <algorithm> <cmath> <functional> <memory> <optional> <stop_token> <variant> <vector>
  <QAction> <QApplication> <QBoxLayout> <QDateTime> <QDir> <QHeaderView> <QJsonObject> <QKeyEvent> <QLabel> <QListView>
  <QPainter> <QPushButton> <QSplitter> <QStackedWidget> <QStyledItemDelegate> <QTableView> <QTimer> <QToolButton>
  <QUndoStack>)

set(resources "${PROJECT_SOURCE_DIR}/resources")
file(GLOB themes CONFIGURE_DEPENDS "${resources}/themes/*")
file(GLOB icon_lists CONFIGURE_DEPENDS "${resources}/icons/*.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${icon_lists} "${resources}/themes/palette.json")
qt_add_resources(millrace_ui themes PREFIX /themes BASE "${resources}/themes" FILES ${themes})

file(GLOB_RECURSE manual CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md" "${PROJECT_SOURCE_DIR}/docs/*.png")
qt_add_resources(millrace_ui manual PREFIX /manual BASE "${PROJECT_SOURCE_DIR}" FILES "${PROJECT_SOURCE_DIR}/README.md" ${manual})
qt_add_resources(millrace_ui logo PREFIX /icons BASE "${resources}/icons" FILES "${resources}/icons/millrace.svg")

foreach(icon_list IN LISTS icon_lists)
  file(STRINGS "${icon_list}" names REGEX "^[a-z]")
  list(APPEND icons ${names})
endforeach()
list(REMOVE_DUPLICATES icons)
list(TRANSFORM icons REPLACE "(.+)" "${MILLRACE_DEPS}/icons/\\1.svg")
qt_add_resources(millrace_ui icons PREFIX /icons BASE "${MILLRACE_DEPS}/icons" FILES ${icons})

# A style sheet can only name files, so the few icons that it uses are tinted here, for each theme.
file(READ "${resources}/themes/palette.json" palette)
set(tinted_names check chevron-up chevron-down)
set(tinted_tones onAccent muted muted)
foreach(theme light dark)
  foreach(name tone IN ZIP_LISTS tinted_names tinted_tones)
    string(JSON color GET "${palette}" ${tone} ${theme})
    file(READ "${MILLRACE_DEPS}/icons/${name}.svg" svg)
    string(REPLACE currentColor "${color}" svg "${svg}")
    string(REPLACE "stroke-width=\"2\"" "stroke-width=\"3\"" svg "${svg}")
    file(CONFIGURE OUTPUT "tinted/${theme}/${name}.svg" CONTENT "${svg}" @ONLY)
    list(APPEND tinted "${CMAKE_CURRENT_BINARY_DIR}/tinted/${theme}/${name}.svg")
  endforeach()
endforeach()
qt_add_resources(millrace_ui tinted PREFIX /icons BASE "${CMAKE_CURRENT_BINARY_DIR}/tinted" FILES ${tinted})
