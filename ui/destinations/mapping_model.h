#pragma once

#include "runtime/load/preview/preview.h"

#include <QAbstractTableModel>

namespace millrace::ui {

/// A row for each column of a query: whether it loads, its type, and its name in the destination.
class MappingModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { SourceColumn, TypeColumn, NameColumn, StoredColumn, KeyColumn };

    /// The item role that lists what a cell offers to choose from.
    static constexpr int choicesRole = Qt::UserRole;

    /// Starts from the mappings and keys of `settings`.
    void setColumns(const std::vector<PreviewColumn>& columns, const Destination& settings);

    /// The columns that the rows must fit. None if the schema is dynamic or the table is new.
    void setFixedColumns(std::vector<PreviewColumn> columns);

    /// Unless it is manual, every column loads under its own name.
    void setManual(bool manual);

    std::vector<ColumnMapping> mappings() const;
    QStringList keys() const;

    /// The pairs of name and type for Table.TransformColumnTypes, for the types that were changed here.
    QStringList typeChanges() const;

    /// What a refresh would refuse, in words.
    QStringList problems() const;

    /// For the names that Fabric's lakehouse rejects.
    bool needsRenaming() const;
    void renameForFabric();

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Entry {
        PreviewColumn source;
        QString type;
        QString name;
        bool loads = true;
        bool isKey = false;
    };

    bool loads(const Entry& entry) const { return entry.loads || !manual_; }
    const QString& nameOf(const Entry& entry) const { return manual_ ? entry.name : entry.source.name; }
    QString textOf(const Entry& entry, int section) const;
    QString problemOf(const Entry& entry) const;
    void announce();

    std::vector<Entry> entries_;
    std::vector<PreviewColumn> fixed_;
    bool manual_ = false;
};

} // namespace millrace::ui
