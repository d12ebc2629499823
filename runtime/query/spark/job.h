#pragma once

#include "runtime/query/duckdb/query.h"

#include <QJsonArray>
#include <QJsonObject>

namespace millrace::plan {
struct Part;
}

namespace millrace::spark {

/// One statement for Spark, with all that it reads: scans of files, rows that are sent along, and the formulas that
/// Millrace computes on the workers. Writing it throws a Refusal where the cluster cannot do what M does.
class Job final : public plan::OtherEngine {
public:
    /// About. Rows that the cluster cannot read itself are sent with the statement, up to this size.
    static constexpr qint64 mostSentBytes = 4'000'000;

    enum class Mode : std::uint8_t {
        SharesFolders,   ///< The cluster is taken to see this machine's files. It checks that.
        SendsSmallFiles, ///< It does not.
        Explains,        ///< As the first, but no row is read, so the job cannot be run.
    };

    explicit Job(Mode mode) : mode_(mode) {}

    plan::Query& query() { return query_; }

    /// As the driver's script takes it, but for where the rows go. `select` is from `query`.
    QJsonObject toJson(const QString& select) const;

    const plan::SqlDialect& dialect() const override;
    std::optional<plan::Relation> source(const m::Table& table, plan::Order order) override;
    QString kernel(plan::Relation& over, const plan::KernelCall& call) override;

private:
    plan::Relation parsed(const m::Table& table, const QString& lines, std::vector<plan::Relation::Key> order,
                          const std::vector<bool>& hasErrors);
    plan::Relation sent(const m::Table& table);
    plan::Relation expanded(const std::vector<const m::Table*>& steps, plan::Order order);
    plan::Relation eachFile(std::vector<const m::Table*> steps);
    QJsonObject fileOf(const m::Binary& content, bool isChecked);
    plan::Relation parquet(const m::Table& table, const plan::ParquetScan& scan);
    plan::Relation delta(const m::Table& table, const plan::DataFiles& data);
    plan::Relation text(const m::Table& table, const std::vector<plan::Part>& parts);
    bool isSent(const m::Table& table, const QStringList& files) const;
    QString expected(const QString& file, bool isChecked);
    QString addView(QJsonObject view);
    QString addParquetView(const QStringList& files, const QJsonArray& columns);
    QString addDeletedRows(const plan::DataFiles& data);
    QString addKernel(const QJsonObject& request);
    QString add(QStringList& items, const QString& sql);

    Mode mode_;
    std::vector<m::TableRef> rewritten_; ///< The query knows their nodes by address.
    plan::Query query_{this};
    QJsonArray views_;
    QJsonArray expected_;
    QJsonObject kernels_;
    bool hasNamesAlike_ = false; ///< Columns of a file differ only by case.
    qint64 textBytes_ = 0;
    qint64 sentBytes_ = 0;
};

/// A file or a folder as Spark names it.
QString addressOf(const QString& path);

} // namespace millrace::spark
