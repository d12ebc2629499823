#include "model/runs/comparison.h"
#include "model/wording.h"
#include "ui/kit/charts/duration_ticks.h"
#include "ui/kit/theme/status_style.h"
#include "ui/runs/reports/html_text.h"
#include "ui/runs/reports/report.h"
#include "ui/runs/timeline/bar_details.h"

#include <cmath>

/// The lanes as elements of a page. Hovering and opening a bar need no script, and zooming only widens them.
namespace millrace::ui {
namespace {

QString classOf(Activity activity) {
    // In the order of Activity.
    constexpr std::array names{"wait dependency", "wait slot", "wait engine", "wait connection", "wait retry",
                               "running",         "transform", "source",      "source",          "delay",
                               "transform",       "write",     "commit"};
    return names.at(size_t(activity));
}

class TimelineWriter {
public:
    explicit TimelineWriter(const Timeline& timeline) : timeline_(timeline), endMs_(axisEndMs(timeline)) {}

    QString write() const {
        QString html = "<div class=\"zoom\" hidden><label>Zoom <input type=\"range\" min=\"0\" max=\"6\" step=\"0.1\" "
                       "value=\"0\"></label></div>\n<div class=\"scroll\"><div class=\"lanes\">\n" +
                       axis();
        for (const Lane& lane : timeline_.lanes) {
            const bool isQuery = timeline_.grouping == Grouping::ByQuery && !lane.bars.empty();
            QString details;
            for (const Lane& each :
                 isQuery ? detailLanes(*timeline_.analysis, lane.bars.front()) : std::vector<Lane>()) {
                details += row("div", each.label, "detail", detail(each.detail.value()));
            }
            const QString classes = lane.nested ? "nested" : lane.isDataflow ? "dataflow" : "";
            html += details.isEmpty()
                        ? row("div", lane.label, classes, lane.detail ? detail(*lane.detail) : bars(lane))
                        : "<details>" + row("summary", lane.label, classes, bars(lane)) + details + "</details>\n";
        }
        return html + "</div></div>\n";
    }

private:
    QString percent(double ms) const { return QString::number(100 * ms / endMs_, 'f', 3) + '%'; }

    QString box(const QString& classes, double fromMs, double toMs, const QString& hover,
                const QString& inside = {}) const {
        return "<span class=\"" + classes + "\" style=\"left:" + percent(fromMs) + ";width:" + percent(toMs - fromMs) +
               '"' + (hover.isEmpty() ? QString() : " title=\"" + htmlText(hover) + '"') + '>' + inside + "</span>";
    }

    QString caption(double ms, const QString& text) const {
        return "<em style=\"left:" + percent(ms) + "\">" + htmlText(text) + "</em>";
    }

    static QString row(const QString& tag, const QString& label, const QString& classes, const QString& track) {
        return '<' + tag + " class=\"lane " + classes + "\"><b title=\"" + htmlText(label) + "\">" + htmlText(label) +
               "</b><span class=\"track\">" + track + "</span></" + tag + ">\n";
    }

    QString axis() const {
        const double power = std::pow(10, std::floor(std::log10(std::max(endMs_, 10.0) / 4)));
        const double stepMs = power * (endMs_ > 20 * power ? 5 : endMs_ > 8 * power ? 2 : 1);
        QString ticks;
        for (int tick = 0; tick * stepMs <= endMs_; ++tick) {
            ticks += caption(tick * stepMs, tickText(tick * stepMs, endMs_, stepMs));
        }
        return row("div", {}, "axis", ticks);
    }

    /// Kinds of work that interleave lie on top of each other, each as thick as its share.
    static QString stripes(const Segment& segment, double fill) {
        QString html;
        for (const auto& [activity, share] : sharesOf(segment)) {
            html += "<i class=\"" + classOf(activity) +
                    "\" style=\"height:" + QString::number(100 * share * fill, 'f', 0) + "%\"></i>";
        }
        return html;
    }

    QString detail(const Detail& shown) const {
        const Segment& segment = shown.segment;
        QString marks;
        for (const Mark& mark : shown.marks) {
            marks +=
                box(mark.failed ? "work failed" : "work", mark.startMs, mark.endMs, mark.hover, stripes(segment, 1));
        }
        return (!marks.isEmpty() ? marks
                : segment.endMs > segment.startMs
                    ? box("work", segment.startMs, segment.endMs, shown.hover, stripes(segment, shown.fill))
                    : QString()) +
               caption(segment.endMs, shown.caption);
    }

    QString bars(const Lane& lane) const {
        QString html;
        for (const int index : lane.earlierBars) {
            const Bar& bar = timeline_.earlierBars[index];
            html += bar.durationMs
                        ? box("earlier", bar.startMs(), bar.endMs, "Before: " + durationText(*bar.durationMs))
                        : "";
        }
        if (lane.nestedMs) {
            html += box("bracket", lane.nestedMs->first, lane.nestedMs->second, {});
        }
        for (const int index : lane.bars) {
            const Bar& bar = timeline_.bars[index];
            for (const Segment& segment : bar.segments) {
                const QString hover = describe(timeline_, index, &segment);
                html += isWait(segment.activity) ? box(classOf(segment.activity), segment.startMs, segment.endMs, hover)
                                                 : box(bar.status == Status::Failed ? "work failed" : "work",
                                                       segment.startMs, segment.endMs, hover, stripes(segment, 1));
            }
            if (timeline_.grouping == Grouping::ByQuery) {
                html += caption(lane.nestedMs ? lane.nestedMs->second : bar.endMs, captionOf(lane, bar));
            }
        }
        return html;
    }

    QString captionOf(const Lane& lane, const Bar& bar) const {
        const EvaluationRecord& record = timeline_.analysis->at(lane.bars.front());
        const QueryOutcome outcome =
            lane.nested ? QueryOutcome{bar.status, bar.durationMs} : outcomeOf(*timeline_.analysis, record.query);
        QStringList parts(outcome.status == Status::Succeeded ? durationText(outcome.durationMs.value_or(0))
                                                              : statusText(outcome.status));
        if (!record.details.emptied.isEmpty()) {
            parts << "Emptied";
        }
        if (bar.engine) {
            parts << engineText(*bar.engine);
        }
        return (bar.critical ? "◆ " : "") + parts.join(" · ");
    }

    const Timeline& timeline_;
    double endMs_;
};

} // namespace

QString htmlLanesOf(const Timeline& timeline) {
    return TimelineWriter(timeline).write();
}

} // namespace millrace::ui
