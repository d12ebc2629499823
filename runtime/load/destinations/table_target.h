#pragma once

#include "runtime/connectors/delta/commit.h"
#include "runtime/load/destinations/draft.h"
#include "runtime/load/destinations/target.h"

namespace millrace {

/// A Delta table. Its rows come in one `write`, or in pieces that `take` then puts together.
class TableTarget final : public Target {
public:
    using Files = std::vector<plan::ExportedFile>;

    /// Files with what the log says of each of them besides.
    struct Tagged {
        Files files;
        QJsonObject tags;
    };

    /// Throws a Failure if the place cannot take this kind of load.
    TableTarget(const QString& folder, Destination destination, std::shared_ptr<Engine> engine);
    ~TableTarget() override;

    Fitted fit(const m::Table& table, const KnownTypes& known) const override;
    void write(const Fitted& fitted, const std::optional<FastCopy>& fastCopy) override;
    void commit() override;
    bool hasLoad() const override;
    std::unique_ptr<Target> forErrors(bool add) const override { return tableForErrors(add); }
    std::unique_ptr<TableTarget> tableForErrors(bool add) const;

    const std::shared_ptr<Engine>& engine() const { return engine_; }
    const delta::Snapshot& base() const { return base_; }
    const delta::Change& change() const { return change_; } ///< What `commit` is going to do.
    bool hasFixedSchema() const;
    bool replaces() const override { return change_.mode == delta::Change::Mode::Replace; }

    std::optional<qint64> rowsBefore() const override { return countRows(base_.order); }
    qint64 keptRows() const override { return countRows(change_.kept.values()); }
    m::Stamps stamp() const override;
    void keepUp() override;

    /// Once it has written or taken them: the new rows, and all that the table is going to have.
    m::TableRef loadedRows() const;
    m::TableRef rowsAfter() const;

    /// If set, `write` has it make the files in the table's folder, in the place of this machine's engine.
    std::function<Files(const Fitted&, Draft&)> otherWriter;

    /// Several threads may be in these two at once.
    Files writeFiles(const Fitted& fitted, const std::optional<FastCopy>& fastCopy);
    Files moveIn(Files files);

    /// With `kept`, a replace leaves those paths of `base`, and fails if the table changes before the commit.
    void take(const std::vector<delta::Field>& fields, std::vector<Tagged> loaded,
              std::optional<QSet<QString>> kept = {});

private:
    Draft& draft();
    Files published(Files files);
    delta::Snapshot snapshot() const;
    void readBase();
    QStringList loadedPaths() const;
    QStringList filesOfEarlierTry() const;
    void planChange();
    qint64 countRows(const QStringList& paths) const;
    m::TableRef rowsIn(const QStringList& files, bool alike) const;

    Destination destination_;
    std::shared_ptr<Engine> engine_;
    delta::Snapshot base_;
    delta::Change change_;
    qint64 committed_ = -1; ///< The version that has its rows.
    bool buildsOnBase_ = false;
    bool holdsErrors_ = false;
    std::mutex drafting_;
    std::optional<Draft> draft_;
    std::vector<Tagged> loaded_;
};

} // namespace millrace
