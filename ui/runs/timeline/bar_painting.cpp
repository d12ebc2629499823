#include "ui/runs/timeline/bar_painting.h"

#include "ui/kit/text/wording.h"
#include "ui/kit/theme/status_style.h"

#include <QPainter>

#include <cmath>

namespace millrace::ui {
namespace {

constexpr double captionHeight = 14;

Tone workTone(Activity activity, Status status) {
    if (status == Status::Failed) {
        return Tone::Danger;
    }
    if (status == Status::Cancelled || status == Status::Interrupted) {
        return statusGlyph(status).tone;
    }
    switch (activity) {
    case Activity::Running:
        return Tone::Faint;
    case Activity::Delay:
        return Tone::Muted;
    case Activity::Stage:
    case Activity::Source:
        return Tone::Violet;
    case Activity::Write:
        return Tone::Blue;
    case Activity::Commit:
        return Tone::Text;
    default:
        return Tone::Accent;
    }
}

/// A band along the middle of a lane, on whole pixels where there is room for that.
QRectF band(const QRectF& lane, double height) {
    if (height < 3) {
        return {lane.left(), lane.center().y() - (height / 2), lane.width(), height};
    }
    const double even = 2 * std::round(height / 2);
    return {lane.left(), std::round(lane.center().y()) - (even / 2), lane.width(), even};
}

QRectF workBand(const QRectF& lane) {
    return band(lane,
                lane.height() < 6 ? lane.height() : std::min(lane.height() - 6 + (lane.height() < 18 ? 2 : 0), 20.0));
}

void paintLine(QPainter& painter, const QRectF& lane, Tone tone, Qt::PenStyle style) {
    const QRectF line = band(lane, std::min(2.0, lane.height() / 2));
    painter.setPen(QPen(color(tone), line.height(), style, Qt::FlatCap));
    painter.drawLine(QLineF(line.left(), line.center().y(), line.right(), line.center().y()));
}

void paintHatch(QPainter& painter, const QRectF& lane, Tone tone, Qt::BrushStyle pattern) {
    const QRectF area = band(lane, std::min(8.0, lane.height() * 0.6));
    QColor wash = color(tone);
    wash.setAlphaF(0.12F);
    painter.fillRect(area, wash);
    if (area.height() < 3) {
        return;
    }
    if (isVector(painter)) {
        QPen comb(color(tone), area.height(), Qt::CustomDashLine, Qt::FlatCap);
        const double tooth = pattern == Qt::BDiagPattern ? 1 : 2;
        comb.setDashPattern({tooth / area.height(), (5 - tooth) / area.height()});
        painter.setPen(comb);
        painter.drawLine(QLineF(area.left(), area.center().y(), area.right(), area.center().y()));
    } else {
        painter.fillRect(area, QBrush(color(tone), pattern));
    }
}

void paintName(QPainter& painter, const QRectF& lane, const QString& name, bool elides) {
    const QRectF inside = workBand(lane).adjusted(gap - 2, 0, -2, 0);
    if (inside.height() < captionHeight || inside.width() < (elides ? 5 : 3) * gap) {
        return;
    }
    const QString fitted = painter.fontMetrics().elidedText(printable(name), Qt::ElideMiddle, int(inside.width()));
    if (elides || fitted == name) {
        painter.setPen(color(Tone::OnAccent));
        painter.drawText(inside, Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip, fitted);
    }
}

/// Kinds of work that interleave lie on top of each other, each as thick as its share. Returns the greatest share.
double paintShares(QPainter& painter, const QRectF& area, const Segment& segment, Status status) {
    double done = 0;
    double greatest = 0;
    for (const auto& [activity, share] : sharesOf(segment)) {
        const double top = std::round(area.top() + (done * area.height()));
        const double bottom = std::round(area.top() + ((done += share) * area.height()));
        painter.fillRect(QRectF(area.left(), top, area.width(), std::max(bottom - top, 1.0)),
                         color(workTone(activity, status)));
        greatest = std::max(greatest, share);
    }
    return greatest;
}

void paintOutline(QPainter& painter, const QRectF& lane) {
    const double width = lane.height() < captionHeight ? 1 : 2;
    painter.setPen(QPen(color(Tone::Critical), width, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(workBand(lane).adjusted(-width / 2, -width / 2, width / 2, width / 2));
}

/// On a whole pixel, and within the area.
double edgeAt(const CoordinateFrame& frame, double ms) {
    return std::round(std::clamp(frame.xOf(ms), frame.area.left(), frame.area.right()));
}

QRectF between(const QRectF& lane, double left, double right) {
    return {left, lane.top(), right - left, lane.height()};
}

void paintMarks(QPainter& painter, const CoordinateFrame& frame, const QRectF& area, const Detail& detail) {
    const double height = area.height() / detail.markRows;
    for (const Mark& mark : detail.marks) {
        if (mark.endMs < frame.fromMs || mark.startMs > frame.toMs) {
            continue;
        }
        const double left = edgeAt(frame, mark.startMs);
        const QRectF box(left, area.top() + (mark.row * height), std::max(1.0, edgeAt(frame, mark.endMs) - left - 1),
                         height > 3 && detail.markRows > 1 ? height - 1 : height);
        painter.fillRect(box,
                         color(workTone(detail.segment.activity, mark.failed ? Status::Failed : Status::Succeeded)));
        if (box.height() >= captionHeight && painter.fontMetrics().horizontalAdvance(mark.name) + gap < box.width()) {
            painter.setPen(color(Tone::OnAccent));
            painter.drawText(box.adjusted(gap / 2.0, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine, mark.name);
        }
    }
}

struct LegendItem {
    QString text;
    int width = 0;
    std::function<void(QPainter&, const QRectF&)> paint;
};

std::vector<LegendItem> legendItemsOf(const Timeline& timeline, bool hasTracks) {
    using enum Activity;
    std::vector<LegendItem> items;
    const auto add = [&items](Activity activity, const QString& text) {
        items.push_back({text, isWait(activity) ? 18 : 10, [activity](QPainter& painter, const QRectF& swatch) {
                             paintActivity(painter, swatch, activity, Status::Succeeded);
                         }});
    };
    for (const Activity activity : timeline.activities) {
        if (!isWait(activity) && activity != Running) {
            add(activity, activityText(activity));
        }
    }
    for (const EngineUsed engine : timeline.engines) {
        items.push_back({engineText(engine), 12, [engine](QPainter& painter, const QRectF& swatch) {
                             paintGlyph(painter, swatch.toRect(), engineGlyph(engine));
                         }});
    }
    items.push_back(
        {"Critical path", 10, [](QPainter& painter, const QRectF& swatch) { paintDiamond(painter, swatch.center()); }});
    if (const RunRecord& run = timeline.analysis->run();
        hasTracks && !run.samples.empty() && run.samples.back().otherCpuMs > 0.1 * timeline.endMs) {
        items.push_back({"CPU of other programs", 10, [](QPainter& painter, const QRectF& swatch) {
                             painter.fillRect(workBand(swatch), color(Tone::Border));
                         }});
    }
    if (timeline.earlier) {
        items.push_back(
            {"Run " + QString::number(timeline.earlier->run().id), 18,
             [](QPainter& painter, const QRectF& swatch) { painter.fillRect(band(swatch, 6), color(Tone::Faint)); }});
    }
    static const std::map<Activity, QString> waits{{WaitDependency, "a dependency"},
                                                   {WaitSlot, "a slot"},
                                                   {WaitEngine, "the engine"},
                                                   {WaitSource, "a connection"},
                                                   {WaitRetry, "a retry"}};
    if (std::ranges::any_of(timeline.activities, isWait)) {
        items.push_back({"Waiting for"});
    }
    for (const auto& [activity, text] : waits) {
        if (timeline.activities.contains(activity)) {
            add(activity, text);
        }
    }
    return items;
}

} // namespace

void paintActivity(QPainter& painter, const QRectF& lane, Activity activity, Status status) {
    switch (activity) {
    case Activity::WaitDependency:
        paintLine(painter, lane, Tone::Muted, Qt::DotLine);
        break;
    case Activity::WaitSlot:
        paintHatch(painter, lane, Tone::Muted, Qt::BDiagPattern);
        break;
    case Activity::WaitEngine:
        paintHatch(painter, lane, Tone::Warning, Qt::DiagCrossPattern);
        break;
    case Activity::WaitSource:
        paintLine(painter, lane, Tone::Warning, Qt::DashLine);
        break;
    case Activity::WaitRetry:
        paintLine(painter, lane, Tone::Warning, Qt::DotLine);
        break;
    default:
        painter.fillRect(workBand(lane), color(workTone(activity, status)));
    }
}

double paintBar(QPainter& painter, const CoordinateFrame& frame, const QRectF& lane, const Bar& bar, bool named) {
    double painted = edgeAt(frame, bar.firstMs);
    std::optional<double> workLeft;
    std::optional<Activity> lastNamed;
    for (const Segment& segment : bar.segments) {
        if (segment.endMs < frame.fromMs || segment.startMs > frame.toMs) {
            continue;
        }
        const double left = std::max(painted, edgeAt(frame, segment.startMs));
        double right = edgeAt(frame, segment.endMs);
        const bool isPhase = segment.spent.total() == 0;
        // However brief, work shows. In a lane of its own, so does each of its measured phases.
        if (!isWait(segment.activity) && (!workLeft || (!named && isPhase && segment.activity != Activity::Running))) {
            right = std::max(right, left + (segment.activity == Activity::Running ? 1 : 2));
            workLeft = workLeft.value_or(left);
        }
        if (right <= left) {
            continue;
        }
        const QRectF part = between(lane, left, right);
        constexpr double clearMajority = 0.7;
        bool isOneKind = true;
        if (isPhase) {
            paintActivity(painter, part, segment.activity, bar.status);
        } else {
            isOneKind = paintShares(painter, workBand(part), segment, bar.status) >= clearMajority;
        }
        const bool isWide = part.width() >= 10 * gap;
        if (!isWait(segment.activity) && !named && isOneKind && lastNamed != segment.activity) {
            lastNamed = isWide ? std::optional(segment.activity) : lastNamed;
            paintName(painter, part, segmentText(segment).toLower(), false);
        }
        painted = right;
    }
    if (!workLeft) {
        return painted;
    }
    const QRectF work = between(lane, *workLeft, painted);
    if (named && work.width() > 3) {
        painter.fillRect(workBand(between(lane, painted - 1, painted)), color(Tone::Surface));
        const auto longest =
            std::ranges::max_element(bar.segments, {}, [](const Segment& each) { return each.endMs - each.startMs; });
        const bool waits = std::ranges::any_of(bar.segments, isWait, &Segment::activity);
        if (!waits || !isWait(longest->activity)) {
            QRectF room = waits ? between(lane, edgeAt(frame, longest->startMs), edgeAt(frame, longest->endMs)) : work;
            if (bar.engine && room.width() >= 10 * gap && workBand(room).height() >= captionHeight) {
                paintGlyph(painter, QRectF(room.left() + 4, room.top(), 12, room.height()).toRect(),
                           {engineGlyph(*bar.engine).name, Tone::OnAccent});
                room.setLeft(room.left() + 14);
            }
            paintName(painter, room, bar.label, true);
        }
    }
    if (bar.critical) {
        paintOutline(painter, work);
    }
    return painted;
}

double paintDetail(QPainter& painter, const CoordinateFrame& frame, const QRectF& lane, const Detail& detail) {
    const Segment& segment = detail.segment;
    const double left = edgeAt(frame, segment.startMs);
    if (segment.endMs <= segment.startMs || segment.endMs < frame.fromMs || segment.startMs > frame.toMs) {
        return edgeAt(frame, segment.endMs);
    }
    const double right = std::max(left + 1, edgeAt(frame, segment.endMs));
    QRectF area = band(between(lane, left, right), std::min(12.0, lane.height() * 0.7));
    if (!detail.marks.empty()) {
        paintMarks(painter, frame, band(lane, std::min(16.0, lane.height() * 0.8)), detail);
        return right;
    }
    painter.fillRect(area, color(Tone::Hover));
    area.setTop(area.bottom() - std::max(1.0, area.height() * detail.fill));
    paintShares(painter, area, segment, Status::Succeeded);
    return right;
}

void paintEarlierBar(QPainter& painter, const CoordinateFrame& frame, const QRectF& lane, const Bar& bar) {
    if (bar.endMs < frame.fromMs || bar.firstMs > frame.toMs) {
        return;
    }
    const double left = edgeAt(frame, bar.startMs());
    painter.fillRect(band(between(lane, edgeAt(frame, bar.firstMs), left), 1), color(Tone::Border));
    if (bar.durationMs) {
        const double right = std::max(left + 2, edgeAt(frame, bar.endMs) - 1);
        painter.fillRect(band(between(lane, left, right), std::min(6.0, lane.height())), color(Tone::Faint));
    }
}

void paintDiamond(QPainter& painter, QPointF centre) {
    constexpr double reach = 4.5;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color(Tone::Critical));
    painter.drawPolygon(QPolygonF({{-reach, 0}, {0, -reach}, {reach, 0}, {0, reach}}).translated(centre));
    painter.restore();
}

int paintLegend(QPainter* painter, QPoint corner, int width, const Timeline& timeline, bool hasTracks) {
    constexpr int lineHeight = 20;
    const QFontMetrics metrics(smallFont());
    QPoint place;
    for (const LegendItem& item : legendItemsOf(timeline, hasTracks)) {
        const int indent = item.paint ? item.width + 5 : gap;
        const int needed = indent + metrics.horizontalAdvance(item.text);
        // The words that open the waits do not end a line.
        if (place.x() > 0 && place.x() + needed + (item.paint ? 0 : 14 * gap) > width) {
            place = {item.paint ? 0 : -gap, place.y() + lineHeight};
        }
        const QPoint at = corner + place;
        if (painter != nullptr) {
            if (item.paint) {
                item.paint(*painter, QRectF(at.x(), at.y() + 3, item.width, 14));
            }
            painter->setFont(smallFont());
            painter->setPen(color(Tone::Muted));
            painter->drawText(QRect(at.x() + indent, at.y(), needed, lineHeight), Qt::AlignVCenter, item.text);
        }
        place.rx() += needed + (item.paint ? gap + 4 : gap);
    }
    return place.y() + lineHeight;
}

} // namespace millrace::ui
