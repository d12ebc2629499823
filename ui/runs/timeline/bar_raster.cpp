#include "ui/runs/timeline/bar_raster.h"

#include <QPainter>

#include <bit>

namespace millrace::ui {
namespace {

constexpr int wordBits = 64;
constexpr std::uint64_t allBits = ~std::uint64_t(0);

} // namespace

BarRaster::BarRaster(const CoordinateFrame& frame, const std::vector<Tone>& layers)
    : left_(frame.area.left()), width_(std::max(1, int(frame.area.width()))), fromMs_(frame.fromMs),
      pixelsPerMs_(width_ / (frame.toMs - frame.fromMs)) {
    for (const Tone tone : layers) {
        layers_.push_back({color(tone), std::vector<std::uint64_t>((width_ / wordBits) + 1)});
    }
}

void BarRaster::add(size_t layer, double fromMs, double toMs) {
    const double left = (fromMs - fromMs_) * pixelsPerMs_;
    const double right = (toMs - fromMs_) * pixelsPerMs_;
    if (right < 0 || left >= width_) {
        return;
    }
    const int first = int(std::max(left, 0.0));
    const int last = int(std::min(right, width_ - 1.0));
    Layer& into = layers_[layer];
    into.used = true;
    std::uint64_t mask = allBits << (first % wordBits);
    for (int word = first / wordBits; word < last / wordBits; ++word) {
        into.bits[word] |= std::exchange(mask, allBits);
    }
    into.bits[last / wordBits] |= mask & (allBits >> (wordBits - 1 - (last % wordBits)));
}

int BarRaster::next(const Layer& layer, int from, bool covered) const {
    for (int at = from; at < width_; at += wordBits - (at % wordBits)) {
        const std::uint64_t word = layer.bits[at / wordBits];
        if (const std::uint64_t rest = (covered ? word : ~word) >> (at % wordBits); rest != 0) {
            return std::min(width_, at + std::countr_zero(rest));
        }
    }
    return width_;
}

void BarRaster::paint(QPainter& painter, const QRectF& row) {
    const double top = std::floor(row.top());
    const double height = std::max(1.0, std::floor(row.bottom()) - top);
    for (Layer& layer : layers_) {
        if (!std::exchange(layer.used, false)) {
            continue;
        }
        for (int from = next(layer, 0, true); from < width_;) {
            const int to = next(layer, from, false);
            painter.fillRect(QRectF(left_ + from, top, to - from, height), layer.color);
            from = next(layer, to, true);
        }
        std::ranges::fill(layer.bits, 0);
    }
}

} // namespace millrace::ui
