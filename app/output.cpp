#include "app/output.h"

#include "model/failure.h"
#include "runtime/load/preview/display.h"
#include "runtime/values/formats/json_text.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/m_text.h"

#include <QFile>
#include <QLocale>
#include <QTextStream>

#include <cstdio>

namespace millrace::app {
namespace {

/// Control characters in data must not reach the terminal as commands.
QString visible(QString text) {
    constexpr char16_t controlPictures = 0x2400;
    for (QChar& c : text) {
        if (c.category() == QChar::Other_Control) {
            c = c.unicode() < ' ' ? QChar(controlPictures + c.unicode()) : QChar(QChar::ReplacementCharacter);
        }
    }
    return text;
}

} // namespace

void printTable(const Preview& preview) {
    constexpr int widest = 60;
    std::vector<QStringList> rows(2);
    for (const PreviewColumn& column : preview.columns) {
        rows[0] << visible(column.name);
        rows[1] << column.type;
    }
    for (const std::vector<PreviewCell>& cells : preview.rows) {
        QStringList& row = rows.emplace_back();
        for (const PreviewCell& cell : cells) {
            const QString shown = visible(cell.text.size() > widest ? cell.text.left(widest - 1) + "…" : cell.text);
            row << (cell.kind == PreviewCell::Kind::Number ? "\t" + shown : shown);
        }
    }
    std::ranges::for_each(alignedLines(rows), printLine);
    printLine("(" + countText(std::ssize(preview.rows)) + (preview.rows.size() == 1 ? " row" : " rows") +
              (preview.hasMore ? ", and more)" : ")"));
}

QString readText(const QString& path) {
    QFile file(path);
    if (!(path == "-" ? file.open(stdin, QIODevice::ReadOnly) : file.open(QIODevice::ReadOnly))) {
        throw Failure("Could not read the file: " + file.errorString() + ".", {.file = path});
    }
    return QTextStream(&file).readAll();
}

void print(const QByteArray& bytes) {
    std::fwrite(bytes.constData(), 1, bytes.size(), stdout);
}

void printLine(const QString& line) {
    print(line.toUtf8() + '\n');
}

void printError(const QString& line) {
    std::fprintf(stderr, "%s\n", qUtf8Printable(line));
}

void printWarnings(const QStringList& warnings) {
    std::fflush(stdout);
    for (const QString& warning : warnings) {
        printError("Warning: " + visible(warning));
    }
}

void flushOutput() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
        throw Failure("Could not write the output: " + qt_error_string(errno) + ".");
    }
}

void printValue(const m::Value& value, Format format, int rows) {
    switch (format) {
    case Format::M:
        return printLine(m::toMText(value));
    case Format::Table:
        return printTable(display(value, rows));
    case Format::Csv:
        return m::writeCsv(value, print);
    case Format::Json:
        return print(m::toJson(value) + '\n');
    }
}

QStringList alignedLines(const std::vector<QStringList>& rows) {
    const auto content = [](const QString& cell) { return visible(cell.startsWith('\t') ? cell.mid(1) : cell); };
    QList<qsizetype> widths;
    for (const QStringList& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (qsizetype i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], content(row[i]).size());
        }
    }
    QStringList lines;
    for (const QStringList& row : rows) {
        QString line;
        for (qsizetype i = 0; i < row.size(); ++i) {
            line += (row[i].startsWith('\t') ? content(row[i]).rightJustified(widths[i])
                                             : content(row[i]).leftJustified(widths[i])) +
                    "  ";
        }
        while (line.endsWith(' ')) {
            line.chop(1);
        }
        lines << line;
    }
    return lines;
}

} // namespace millrace::app
