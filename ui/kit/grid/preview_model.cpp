#include "ui/kit/grid/preview_model.h"

#include "model/wording.h"
#include "ui/kit/jobs/thread_dispatch.h"
#include "ui/kit/widgets/labels.h"

#include <QApplication>
#include <QLocale>
#include <QRegularExpression>
#include <QThreadPool>

namespace millrace::ui {
namespace {

using Kind = PreviewCell::Kind;

constexpr qsizetype longestShown = 200;
constexpr qsizetype longestWithoutToolTip = 32;

bool isEmptyText(const PreviewCell& cell) {
    return cell.kind == Kind::Text && cell.text.isEmpty();
}

/// Whether the cell shows a word of ours rather than the user's data.
bool isPlaceholder(const PreviewCell& cell) {
    return cell.kind == Kind::Null || cell.kind == Kind::Error || isEmptyText(cell);
}

/// "1,234.50". The third and the fourth decimal show only if there are any.
QString moneyText(const QString& number) {
    static const QRegularExpression plain(R"(^(-?\d+)(?:\.(\d{1,4}))?$)");
    static const QRegularExpression thousands(R"((?<=\d)(?=(\d{3})+$))");
    const QRegularExpressionMatch match = plain.match(number);
    return match.hasMatch() ? match.captured(1).replace(thousands, ",") + '.' + match.captured(2).leftJustified(2, '0')
                            : number;
}

QString withWhitespaceShown(QString text) {
    for (QChar& unit : text) {
        unit = unit == ' '                                                ? QChar(u'·')
               : unit == '\t'                                             ? QChar(u'→')
               : unit.isSpace() || unit.category() == QChar::Other_Format ? QChar(u'°')
                                                                          : unit;
    }
    return text;
}

Tone toneOf(const PreviewCell& cell) {
    if (cell.kind == Kind::Error) {
        return Tone::Danger;
    }
    if (cell.kind == Kind::Structured) {
        return Tone::Accent;
    }
    return isPlaceholder(cell) ? Tone::Muted : Tone::Text;
}

} // namespace

Glyph typeGlyph(const QString& type) {
    static const QHash<QString, QString> names{
        {"text", "type"},
        {"number", "decimals-arrow-right"},
        {"logical", "toggle-left"},
        {"date", "calendar"},
        {"time", "clock"},
        {"datetime", "calendar-clock"},
        {"datetimezone", "globe"},
        {"duration", "timer"},
        {"binary", "binary"},
        {"table", "table-2"},
        {"list", "list"},
        {"record", "braces"},
        {"function", "square-function"},
        {"Currency.Type", "dollar-sign"},
        {"Percentage.Type", "percent"},
        {"Decimal.Type", "decimals-arrow-right"},
        {"Double.Type", "decimals-arrow-right"},
        {"Single.Type", "decimals-arrow-right"},
    };
    const bool whole = type.startsWith("Int") || type == "Byte.Type";
    return {whole ? "hash" : names.value(type, names.value(type.section(' ', 0, 0), "asterisk"))};
}

SharedPreview share(Preview preview) {
    const auto release = [](const Preview* old) {
        if (QThreadPool* pool = QThreadPool::globalInstance()) {
            runInPool(*pool, [old] { delete old; });
        } else {
            delete old;
        }
    };
    return {new Preview(std::move(preview)), release};
}

QString shownText(const PreviewCell& cell) {
    if (cell.kind == Kind::Null) {
        return "null";
    }
    if (cell.kind == Kind::Error) {
        return "Error";
    }
    if (constexpr int digits = 15; cell.kind == Kind::Number && cell.text.size() > digits && cell.text.contains('.')) {
        const double rounded = QString::number(cell.text.toDouble(), 'g', digits).toDouble();
        return QString::number(rounded, cell.text.contains('E', Qt::CaseInsensitive) ? 'G' : 'f',
                               QLocale::FloatingPointShortest);
    }
    return isEmptyText(cell) ? "(empty)" : cell.text.left(longestShown).remove('\r').replace('\n', "↵");
}

QFont fontOf(const PreviewCell& cell) {
    QFont font = QApplication::font();
    font.setItalic(isPlaceholder(cell));
    font.setStyleStrategy(QFont::PreferNoShaping); // Or the font would draw "->" in the data as an arrow.
    return font;
}

QString summaryOf(const Preview& preview) {
    const auto rows = static_cast<qint64>(preview.rows.size());
    const auto counted = [&](const QString& one, const QString& many) {
        return preview.hasMore ? countText(rows) + "+ " + many : countText(rows, one, many);
    };
    switch (preview.shape) {
    case Preview::Shape::Table:
        return countText(static_cast<qint64>(preview.columns.size()), "column", "columns") + ", " +
               counted("row", "rows");
    case Preview::Shape::List:
        return "A list of " + counted("item", "items");
    case Preview::Shape::Record:
        return "A record of " + counted("field", "fields");
    case Preview::Shape::Scalar:
        break;
    }
    return "A single value";
}

QString shareText(qint64 part, qint64 whole) {
    const qint64 percent = whole == 0 ? 0 : qRound64(100.0 * static_cast<double>(part) / static_cast<double>(whole));
    if (percent == 0 && part > 0) {
        return "<1%";
    }
    return percent == 100 && part < whole ? ">99%" : QString::number(percent) + '%';
}

QString qualityText(const ColumnProfile& profile) {
    const auto part = [&](qint64 count, const QString& one, const QString& many) {
        return countText(count, one, many) + (count == 0 ? "" : " (" + shareText(count, profile.rows) + ')');
    };
    return QString("%1: %2, %3, %4\n%5 distinct, %6 unique")
        .arg(countText(profile.rows, "row", "rows"), part(profile.valid(), "valid", "valid"),
             part(profile.empty, "empty", "empty"), part(profile.errors, "error", "errors"),
             countText(profile.distinct), countText(profile.unique));
}

void PreviewModel::setPreview(SharedPreview preview) {
    beginResetModel();
    preview_ = std::move(preview);
    endResetModel();
}

void PreviewModel::extend(SharedPreview preview) {
    const int known = rowCount();
    beginInsertRows({}, known, static_cast<int>(preview->rows.size()) - 1);
    preview_ = std::move(preview);
    endInsertRows();
    if (known > 0 && columnCount() > 0) { // The source may have changed since they were read.
        emit dataChanged(index(0, 0), index(known - 1, columnCount() - 1));
        emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    }
}

void PreviewModel::setShowsWhitespace(bool shows) {
    showsWhitespace_ = shows;
    repaintAll();
}

void PreviewModel::setChanges(const StepChanges& changes) {
    addedColumns_ = changes.addedColumns;
    alteredRows_ = changes.alteredRows;
    repaintAll();
}

void PreviewModel::repaintAll() {
    if (rowCount() > 0 && columnCount() > 0) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
}

QString PreviewModel::textAt(const QModelIndex& index) const {
    const PreviewCell& value = cell(index);
    if (value.kind == Kind::Number && preview_->columns.at(index.column()).type == "Currency.Type") {
        return moneyText(value.text);
    }
    return showsWhitespace_ && value.kind == Kind::Text ? withWhitespaceShown(shownText(value)) : shownText(value);
}

const PreviewCell& PreviewModel::cell(const QModelIndex& index) const {
    return preview_->rows.at(index.row()).at(index.column());
}

int PreviewModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(preview_->rows.size());
}

int PreviewModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(preview_->columns.size());
}

QVariant PreviewModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const PreviewCell& value = cell(index);
    switch (role) {
    case Qt::DisplayRole:
        return textAt(index);
    case Qt::ToolTipRole:
        return value.kind == Kind::Error || value.text.size() > longestWithoutToolTip ? plainToolTip(value.text)
                                                                                      : QVariant();
    case Qt::TextAlignmentRole: {
        const bool right = value.kind == Kind::Number || value.kind == Kind::Temporal || value.kind == Kind::Null;
        return static_cast<int>(Qt::AlignVCenter | (right ? Qt::AlignRight : Qt::AlignLeft));
    }
    case Qt::FontRole:
        return fontOf(value);
    case Qt::ForegroundRole:
        return color(toneOf(value));
    case Qt::BackgroundRole: {
        const QString& name = preview_->columns.at(index.column()).name;
        QColor changed = color(Tone::Blue);
        changed.setAlphaF(0.16F);
        return value.kind == Kind::Error ? color(Tone::DangerSoft)
               : addedColumns_.contains(name) || alteredRows_.value(name).contains(index.row()) ? changed
                                                                                                : QVariant();
    }
    default:
        return {};
    }
}

QVariant PreviewModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Vertical || section < 0 || section >= columnCount()) {
        return QAbstractTableModel::headerData(section, orientation, role);
    }
    const PreviewColumn& heading = preview_->columns.at(section);
    const auto description = [&] {
        return "Type: " + heading.type + (heading.profile.rows == 0 ? "" : '\n' + qualityText(heading.profile));
    };
    switch (role) {
    case Qt::DisplayRole:
        return heading.name;
    case Qt::DecorationRole:
        return icon(typeGlyph(heading.type));
    case Qt::ToolTipRole:
        return plainToolTip(heading.name + '\n' + description());
    case Qt::AccessibleDescriptionRole:
        return description();
    default:
        return {};
    }
}

} // namespace millrace::ui
