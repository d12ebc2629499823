#include "model/overloaded.h"
#include "ui/kit/theme/theme.h"
#include "ui/runs/reports/html_text.h"
#include "ui/runs/reports/report.h"

#include <QFile>
#include <cmath>

namespace millrace::ui {
namespace {

using Note = Report::Note;

QString element(const QString& tag, const QString& classes, const QString& text, const QString& attributes = {}) {
    const QString attribute = classes.trimmed().isEmpty() ? QString() : " class=\"" + classes.trimmed() + '"';
    return '<' + tag + attribute + attributes + '>' + htmlText(text) + "</" + tag + '>';
}

QString classOf(Tone tone) {
    static const QHash<Tone, QString> names{
        {Tone::Muted, "muted"}, {Tone::Success, "good"}, {Tone::Warning, "warning"}, {Tone::Danger, "bad"}};
    return names.value(tone);
}

QString tableOf(const TextTable& table) {
    const auto alignment = [](const TextTable::Column& column) { return QString(column.numeric ? "number " : ""); };
    QString html = "<table>\n<thead><tr>";
    for (const TextTable::Column& column : table.columns) {
        html += element("th", alignment(column), column.heading);
    }
    html += "</tr></thead>\n<tbody>\n";
    for (int row = 0; row < table.rows; ++row) {
        html += "<tr>";
        for (int column = 0; column < std::ssize(table.columns); ++column) {
            const TextTable::Cell cell = table.cell(row, column);
            const Tone tone = cell.glyph.name.isEmpty() ? cell.tone : cell.glyph.tone;
            const QString value = table.columns[column].numeric && std::isfinite(cell.number)
                                      ? " data-value=\"" + QString::number(cell.number, 'g', 15) + '"'
                                      : QString();
            const QString length = cell.text.size() > 30 ? " long" : "";
            html += element("td", alignment(table.columns[column]) + classOf(tone) + length, cell.text, value);
        }
        html += "</tr>\n";
    }
    return html + "</tbody>\n</table>\n";
}

QString chartOf(const Report& report) {
    constexpr size_t mostBars = 1000;
    const bool isPicture = report.timeline->bars.size() > mostBars;
    return (isPicture ? QString() : htmlLanesOf(*report.timeline)) + QString::fromUtf8(inlineSvgOf(report, isPicture));
}

QString resourceText(const QString& path) {
    QFile file(path);
    file.open(QIODevice::ReadOnly);
    return QString::fromUtf8(file.readAll());
}

QString notesOf(const std::vector<Note>& notes) {
    QString html;
    for (const auto& [kind, title, text] : notes) {
        const QString name = kind == Note::Kind::Advice ? "advice" : kind == Note::Kind::Error ? "error" : "edit";
        html += "<div class=\"note " + name + "\">" + element("h3", {}, title);
        for (const QString& line : text.split('\n')) {
            html += element("p", kind != Note::Kind::Edit ? "" : line.startsWith('+') ? "good" : "bad", line);
        }
        html += "</div>\n";
    }
    return html;
}

} // namespace

QByteArray htmlOf(const Report& report) {
    QString html = "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n" +
                   element("title", {}, report.title) + "\n<style>\n" +
                   withColors(resourceText(":/themes/report.css")) + "</style>\n</head>\n<body>\n<header>" +
                   element("p", "brand", "Millrace run report") + element("h1", {}, report.title);
    for (const QString& subtitle : report.subtitles) {
        html += element("p", "muted", subtitle);
    }
    html += "</header>\n<div class=\"tiles\">\n";
    for (const auto& [label, value, note, tone] : report.metrics) {
        html += "<div>" + element("p", "label", label) + element("p", "value", value) +
                element("p", classOf(tone), note) + "</div>\n";
    }
    html += "</div>\n";
    for (const auto& [heading, remark, content] : report.sections) {
        html += "<section>\n" + element("h2", {}, heading) +
                (remark.isEmpty() ? QString() : element("p", "remark", remark));
        const auto card = [](const QString& inside) { return "<div class=\"card\">\n" + inside + "</div>\n"; };
        html += std::visit(Overloaded{[&](const Report::Chart&) { return card(chartOf(report)); },
                                      [&](const TextTable& table) { return card(tableOf(table)); },
                                      [](const std::vector<Note>& notes) { return notesOf(notes); }},
                           content);
        html += "</section>\n";
    }
    return (html + "<script>\n" + resourceText(":/themes/report.js") + "</script>\n</body>\n</html>\n").toUtf8();
}

} // namespace millrace::ui
