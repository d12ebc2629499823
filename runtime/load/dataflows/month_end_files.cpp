#include "runtime/load/dataflows/month_end_files.h"

#include "runtime/connectors/excel/writing/workbook_writer.h"
#include "runtime/load/destinations/file_rows.h"
#include "runtime/values/lazy.h"

#include <QFileInfo>
#include <QRandomGenerator>

namespace millrace {
namespace {

struct Customer {
    const char* name;
    const char* listedAs; ///< Null for one that the list lacks.
    const char* region;
};

constexpr auto customers = std::to_array<Customer>({
    {"Harbour Foods", "Harbor Foods", "North"},
    {"Oak & Ash Bakery", "Oak and Ash Bakery", "North"},
    {"Northmill Grocers", "NORTHMILL GROCERS", "North"},
    {"Blue Fern Café", "Blue Fern Cafe", "South"},
    {"Stonebridge Hotel", "Stone Bridge Hotel", "South"},
    {"Willow Lane Deli", "Wilow Lane Deli", "South"},
    {"Copper Kettle", "Copper Kettle", "West"},
    {"Riverside Canteen", "Canteen Riverside", "West"},
    {"Lantern Books", nullptr, nullptr},
});

void writeSheet(const QString& path, const QString& sheet, const QStringList& names, const std::vector<m::Row>& rows) {
    if (QFileInfo::exists(path)) {
        return;
    }
    std::optional<Draft> draft;
    startDraftOf(path, draft);
    excel::StoredRows stored(draft.value().scratch() + "-rows", path, m::Schema(names), false);
    std::ranges::for_each(rows, [&](const m::Row& row) { stored.add(row); });
    excel::writeWorkbook({}, draft.value().scratch(), path, {sheet}, stored);
    replaceWithDraft(path, draft.value());
}

/// As a till prints them: a customer is named only on its first line, and a total ends the sheet.
std::vector<m::Row> salesOf(int month) {
    constexpr std::array products{"Green tea", "Dark roast", "Oat milk", "Paper cups"};
    QRandomGenerator random(month);
    std::vector<m::Row> rows;
    qint64 total = 0;
    for (const Customer& customer : customers) {
        for (int line = 0, lines = random.bounded(2, 6); line < lines; ++line) {
            const int cents = random.bounded(1'000, 90'000);
            total += cents;
            rows.push_back({line == 0 ? m::Value(customer.name) : m::Value(),
                            m::Value(m::Date::from({2026, month, random.bounded(1, 29)}).value()),
                            m::Value(products.at(random.bounded(int(products.size())))), m::Value(cents / 100.0)});
        }
    }
    rows.push_back({m::Value("Total"), m::Value(), m::Value(), m::Value(double(total) / 100)});
    return rows;
}

} // namespace

void writeMonthEndFiles(const QString& folder) {
    constexpr int months = 6;
    constexpr int renamed = 4;
    for (int month = 1; month <= months; ++month) {
        writeSheet(QString("%1/sales/2026-0%2.xlsx").arg(folder).arg(month), month == renamed ? "April" : "Sales",
                   {"Customer", "Date", "Product", "Amount"}, salesOf(month));
    }
    std::vector<m::Row> list;
    for (const Customer& customer : customers) {
        if (customer.listedAs != nullptr) {
            list.push_back({m::Value(customer.listedAs), m::Value(customer.region)});
        }
    }
    writeSheet(folder + "/customers.xlsx", "Customers", {"Name", "Region"}, list);
    writeSheet(folder + "/report.xlsx", "Notes", {"Notes"}, {{m::Value("A refresh leaves this sheet as it is.")}});
}

} // namespace millrace
