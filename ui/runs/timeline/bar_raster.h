#pragma once

#include "ui/kit/theme/theme.h"
#include "ui/runs/timeline/timeline.h"

class QPainter;

namespace millrace::ui {

/// The pixels of one row that any number of bars cover, in layers of one colour each. Painting them costs the same
/// however many bars there were.
class BarRaster {
public:
    /// Later layers lie on top.
    BarRaster(const CoordinateFrame& frame, const std::vector<Tone>& layers);

    void add(size_t layer, double fromMs, double toMs);

    /// Leaves it empty for the next row.
    void paint(QPainter& painter, const QRectF& row);

private:
    struct Layer {
        QColor color;
        std::vector<std::uint64_t> bits;
        bool used = false;
    };

    /// The first pixel from `from` on that is covered, or that is not.
    int next(const Layer& layer, int from, bool covered) const;

    double left_;
    int width_;
    double fromMs_;
    double pixelsPerMs_;
    std::vector<Layer> layers_;
};

} // namespace millrace::ui
