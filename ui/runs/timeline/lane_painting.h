#pragma once

#include "ui/runs/timeline/timeline.h"

class QPainter;

namespace millrace::ui {

/// Which evaluations a search has found. Empty while there is no search.
using Matches = std::vector<bool>;

/// The room that the words after a bar need, in pixels.
int captionWidth(const Timeline& timeline);

/// The room that the labels would like.
int labelsWidth(const Timeline& timeline);

/// The labels and the bars in view. When there are too many bars to tell apart, only the pixels that they cover.
void paintLanes(QPainter& painter, const Timeline& timeline, const CoordinateFrame& frame, const Matches& matches);

/// Arrows to an evaluation from its dependencies, and a dashed one from the evaluation whose slot it waited for.
void paintCauses(QPainter& painter, const Timeline& timeline, const CoordinateFrame& frame, int evaluation);

} // namespace millrace::ui
