#pragma once

#include "model/runs/exports/exports.h"
#include "ui/runs/timeline/run_tables.h"
#include "ui/runs/timeline/run_wording.h"

#include <variant>

namespace millrace::ui {

/// What a report says, apart from whether it is a page or paper. All of its text is plain.
struct Report {
    struct Note {
        enum class Kind : std::uint8_t { Advice, Error, Edit };

        Kind kind = Kind::Advice;
        QString title;
        QString text; ///< For an edit, lines that start with "- " or "+ ".
    };

    struct Chart {};

    struct Section {
        QString heading;
        QString remark;
        std::variant<Chart, TextTable, std::vector<Note>> content;
    };

    TimelinePtr timeline;
    QString title;
    QStringList subtitles;
    std::vector<RunMetric> metrics;
    std::vector<Section> sections;
};

Report reportOf(const TimelinePtr& timeline, const std::vector<RunPtr>& past);

QByteArray htmlOf(const Report& report);
QByteArray pdfOf(const Report& report);

/// The timeline alone, under the report's title.
QByteArray pngOf(const Report& report);
QByteArray svgOf(const Report& report);

/// Without a title, to put inside a page. Without `lanes`, only the tracks and the legend.
QByteArray inlineSvgOf(const Report& report, bool lanes);

/// In html_timeline.cpp.
QString htmlLanesOf(const Timeline& timeline);

/// Writes the kind of report that the file's name ends in, whole or not at all. Throws a Failure.
void writeReport(const ReportedRuns& runs, Grouping grouping, const QString& file);

} // namespace millrace::ui
