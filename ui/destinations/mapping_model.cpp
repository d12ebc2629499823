#include "ui/destinations/mapping_model.h"

#include "model/m/printer.h"
#include "model/transforms/field.h"
#include "ui/kit/widgets/labels.h"

#include <QRegularExpression>

#include <array>

namespace millrace::ui {
namespace {

using transforms::dataTypeNamed;
using transforms::dataTypes;

constexpr std::array headings{"Column", "Type", "Name in the destination", "Stored as", "Key"};

const QRegularExpression rejectedByFabric(R"([ ,;{}()=\n\t])");

/// Delta lacks some of M's types. Types that the list of data types lacks are all numbers.
QString storedType(const QString& type) {
    static const QHash<QString, QString> stored{
        {"time", "text"}, {"duration", "Int64.Type"}, {"datetimezone", "datetime"}, {"Percentage.Type", "number"}};
    if (dataTypeNamed(type).name != type && type.endsWith(".Type")) {
        return type.contains("Int") || type == "Byte.Type" ? "Int64.Type" : "number";
    }
    return stored.value(type, type);
}

bool fits(const QString& type, const QString& stored) {
    static const QStringList fractions{"number", "Currency.Type"};
    return type == "any" || type == stored ||
           (fractions.contains(stored) && (fractions.contains(type) || type == "Int64.Type"));
}

/// The nearest of the types that the menu offers.
const transforms::DataType& shownType(const QString& type) {
    return dataTypeNamed(dataTypeNamed(type).name == type ? type : storedType(type));
}

} // namespace

void MappingModel::setColumns(const std::vector<PreviewColumn>& columns, const Destination& settings) {
    beginResetModel();
    entries_.clear();
    for (const PreviewColumn& column : columns) {
        const auto mapping = std::ranges::find(settings.mappings, column.name, &ColumnMapping::source);
        const bool mapped = mapping != settings.mappings.end();
        entries_.push_back({column, column.type, mapped ? mapping->destination : column.name,
                            mapped || settings.mappings.empty(), settings.upsertKeys.contains(column.name)});
    }
    endResetModel();
}

void MappingModel::setFixedColumns(std::vector<PreviewColumn> columns) {
    fixed_ = std::move(columns);
    announce();
}

void MappingModel::setManual(bool manual) {
    manual_ = manual;
    announce();
}

std::vector<ColumnMapping> MappingModel::mappings() const {
    std::vector<ColumnMapping> mappings;
    for (const Entry& entry : entries_) {
        if (loads(entry)) {
            mappings.push_back({entry.source.name, nameOf(entry)});
        }
    }
    return mappings;
}

QStringList MappingModel::keys() const {
    QStringList names;
    for (const Entry& entry : entries_) {
        if (entry.isKey && loads(entry)) {
            names << entry.source.name;
        }
    }
    return names;
}

QStringList MappingModel::typeChanges() const {
    QStringList pairs;
    for (const Entry& entry : entries_) {
        if (entry.type != entry.source.type) {
            pairs << '{' + syntax::quoteText(entry.source.name) + ", " + dataTypeNamed(entry.type).m() + '}';
        }
    }
    return pairs;
}

QStringList MappingModel::problems() const {
    QStringList found;
    QSet<QString> names;
    for (const Entry& entry : entries_) {
        const QString problem = problemOf(entry);
        if (!problem.isEmpty()) {
            found << "“" + entry.source.name + "” " + problem;
        } else if (loads(entry) && names.contains(nameOf(entry).toCaseFolded())) {
            found << tr("“%1” is the name of two columns.").arg(nameOf(entry));
        }
        if (loads(entry)) {
            names << nameOf(entry).toCaseFolded();
        }
    }
    for (const PreviewColumn& column : fixed_) {
        if (!manual_ && !entries_.empty() && !names.contains(column.name.toCaseFolded())) {
            found << tr("“%1” is not in the query.").arg(column.name);
        }
    }
    return found;
}

bool MappingModel::needsRenaming() const {
    return std::ranges::any_of(
        entries_, [this](const Entry& entry) { return loads(entry) && nameOf(entry).contains(rejectedByFabric); });
}

void MappingModel::renameForFabric() {
    for (Entry& entry : entries_) {
        entry.name = entry.name.split(rejectedByFabric, Qt::SkipEmptyParts).join('_');
    }
    announce();
}

int MappingModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

int MappingModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings.size());
}

QString MappingModel::problemOf(const Entry& entry) const {
    const auto fixed = std::ranges::find(fixed_, nameOf(entry), &PreviewColumn::name);
    if (!loads(entry)) {
        return {};
    }
    if (entry.source.nested != PreviewColumn::Nested::None) {
        return tr("is nested. Expand it or leave it out.");
    }
    if (fixed == fixed_.end()) {
        return fixed_.empty() ? QString() : tr("is not in the table.");
    }
    const bool takesOnlyItsOwn = fixed->type == "time" || fixed->type == "duration";
    const bool agrees =
        takesOnlyItsOwn ? fits(entry.type, fixed->type) : fits(storedType(entry.type), storedType(fixed->type));
    return agrees ? QString() : tr("has another type in the table.");
}

QString MappingModel::textOf(const Entry& entry, int section) const {
    const auto fixed = std::ranges::find(fixed_, nameOf(entry), &PreviewColumn::name);
    const QString stored = storedType(fixed == fixed_.end() ? entry.type : fixed->type);
    switch (section) {
    case SourceColumn:
        return entry.source.name;
    case TypeColumn:
        return shownType(entry.type).label;
    case NameColumn:
        return loads(entry) ? nameOf(entry) : tr("Left out");
    case StoredColumn:
        if (!loads(entry)) {
            return {};
        }
        if (entry.source.nested != PreviewColumn::Nested::None || (fixed == fixed_.end() && !fixed_.empty())) {
            return tr("Not possible");
        }
        return stored == "any" ? tr("By its values") : dataTypeNamed(stored).label;
    default:
        return {};
    }
}

QVariant MappingModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Entry& entry = entries_.at(index.row());
    const int section = index.column();
    if (role == Qt::DisplayRole || role == Qt::EditRole) {
        return textOf(entry, section);
    }
    if (role == Qt::CheckStateRole && (section == KeyColumn || (section == SourceColumn && manual_))) {
        return (section == KeyColumn ? entry.isKey : entry.loads) ? Qt::Checked : Qt::Unchecked;
    }
    if (role == Qt::DecorationRole && section == TypeColumn) {
        return icon({shownType(entry.type).icon});
    }
    if (role == Qt::DecorationRole && section == StoredColumn && !problemOf(entry).isEmpty()) {
        return icon({"triangle-alert", Tone::Warning});
    }
    if (role == Qt::ToolTipRole && section == StoredColumn) {
        return plainToolTip(problemOf(entry));
    }
    if (role == Qt::ForegroundRole) {
        return color(loads(entry) && section != StoredColumn ? Tone::Text : Tone::Muted);
    }
    if (role == choicesRole) {
        QStringList choices;
        if (section == TypeColumn) {
            std::ranges::transform(dataTypes(), std::back_inserter(choices), &transforms::DataType::label);
        } else {
            std::ranges::transform(fixed_, std::back_inserter(choices), &PreviewColumn::name);
        }
        return choices;
    }
    return {};
}

bool MappingModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || (role == Qt::EditRole && value == data(index, role))) {
        return false;
    }
    Entry& entry = entries_.at(index.row());
    const auto type = std::ranges::find(dataTypes(), value.toString(), &transforms::DataType::label);
    if (role == Qt::CheckStateRole) {
        (index.column() == KeyColumn ? entry.isKey : entry.loads) = value == Qt::Checked;
    } else if (index.column() == TypeColumn && type != dataTypes().end()) {
        entry.type = type->name;
    } else if (index.column() == NameColumn && !value.toString().isEmpty()) {
        entry.name = value.toString();
    } else {
        return false;
    }
    announce();
    return true;
}

Qt::ItemFlags MappingModel::flags(const QModelIndex& index) const {
    if (!index.isValid()) {
        return {};
    }
    const int section = index.column();
    const bool loaded = loads(entries_.at(index.row()));
    Qt::ItemFlags flags = Qt::ItemIsEnabled | Qt::ItemIsSelectable;
    flags.setFlag(Qt::ItemIsUserCheckable, (section == SourceColumn && manual_) || section == KeyColumn);
    flags.setFlag(Qt::ItemIsEditable, loaded && (section == TypeColumn || (section == NameColumn && manual_)));
    return flags;
}

QVariant MappingModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Vertical || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return static_cast<int>(Qt::AlignLeft | Qt::AlignVCenter);
    }
    return role == Qt::DisplayRole ? QString(headings.at(section)) : QVariant();
}

void MappingModel::announce() {
    if (!entries_.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, KeyColumn));
    }
}

} // namespace millrace::ui
