#pragma once

#include "ui/runs/timeline/timeline.h"

class QPainter;

namespace millrace::ui {

/// Work is a thick solid bar. Waits are thin, each cause with a pattern of its own, so colour is never the only sign.
void paintActivity(QPainter& painter, const QRectF& lane, Activity activity, Status status);

/// Paints what is in view of a bar, and returns where it ends. Its work is `named` after the bar, or else its phases.
double paintBar(QPainter& painter, const CoordinateFrame& frame, const QRectF& lane, const Bar& bar, bool named);

/// Returns where it ends. It is as thick as the share of its stretch that was its own, so that its area is its time.
double paintDetail(QPainter& painter, const CoordinateFrame& frame, const QRectF& lane, const Detail& detail);

/// A bar of the run that is compared with: only its outline in time, in grey.
void paintEarlierBar(QPainter& painter, const CoordinateFrame& frame, const QRectF& lane, const Bar& bar);

/// The mark of the critical path.
void paintDiamond(QPainter& painter, QPointF centre);

/// The key to the patterns and colours that a timeline uses, on as many lines as it takes. Returns their height.
/// Without a painter it only measures.
int paintLegend(QPainter* painter, QPoint corner, int width, const Timeline& timeline, bool hasTracks);

} // namespace millrace::ui
