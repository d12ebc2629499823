#include "model/kql/chart.h"

#include <QHash>

#include <cmath>

namespace millrace::kql {
namespace {

using Scale = Chart::Axis::Scale;
using Columns = std::vector<const ChartColumn*>;

bool isAmount(const ChartColumn& column) {
    return (column.type >= Type::Int && column.type <= Type::Real) || column.type == Type::Timespan;
}

Scale scaleOf(const ChartColumn& column) {
    return column.type == Type::DateTime   ? Scale::Moment
           : column.type == Type::Timespan ? Scale::Duration
           : isAmount(column)              ? Scale::Number
                                           : Scale::Category;
}

/// Which columns give a chart its keys, its values and the names of its series.
struct Roles {
    Roles(const Operator& render, const std::vector<ChartColumn>& all)
        : values(named(render.options["ycolumns"], all)), series(named(render.options["series"], all)) {
        const auto isFree = [this](const ChartColumn& column) {
            return &column != key && std::ranges::count(values, &column) + std::ranges::count(series, &column) == 0;
        };
        const bool timed = render.option("chart") == "timechart";
        const Columns chosen = named(render.options["xcolumn"], all);
        auto first =
            std::ranges::find_if(all, [&](const auto& each) { return isFree(each) && each.type == Type::DateTime; });
        first = timed && first != all.end() ? first : std::ranges::find_if(all, isFree);
        if (chosen.empty() && first == all.end()) {
            throw Failure("The chart has no column left for its x-axis.");
        }
        key = chosen.empty() ? &*first : chosen[0];
        if (timed && scaleOf(*key) == Scale::Category) {
            throw Failure("A time chart needs a datetime for its x-axis, and '" + key->name + "' is a " +
                          nameOf(key->type) + ".");
        }
        const bool choosesValues = values.empty();
        for (const ChartColumn& column : all) {
            if (choosesValues && isFree(column) && isAmount(column)) {
                values.push_back(&column);
            } else if (series.empty() && isFree(column) && column.type == Type::String) {
                series.push_back(&column);
            }
        }
        if (values.empty()) {
            throw Failure("The chart needs a column of numbers or timespans, besides '" + key->name +
                          "' on its x-axis.");
        }
        for (const ChartColumn* column : values) {
            if (!isAmount(*column)) {
                throw Failure("The chart cannot draw '" + column->name + "', which is a " + nameOf(column->type) + ".");
            }
        }
    }

    static Columns named(const QStringList& names, const std::vector<ChartColumn>& all) {
        Columns columns;
        for (const QString& name : names) {
            const auto found = std::ranges::find(all, name, &ChartColumn::name);
            if (found == all.end()) {
                throw Failure("The chart names a column '" + name + "', which the result does not have.");
            }
            columns.push_back(&*found);
        }
        return columns;
    }

    QString seriesName(qsizetype row, const ChartColumn& value) const {
        QStringList parts;
        for (const ChartColumn* column : series) {
            parts << (column->texts[row].isEmpty() ? "(empty)" : column->texts[row]);
        }
        return (series.empty() || values.size() > 1 ? parts << value.name : parts).join(", ");
    }

    const ChartColumn* key = nullptr;
    Columns values;
    Columns series;
};

void addPoints(Chart& chart, const Roles& roles) {
    QHash<QString, int> categories;
    QHash<QString, size_t> positions;
    for (qsizetype row = 0; row < roles.key->texts.size(); ++row) {
        double key = roles.key->numbers[row];
        if (const QString& label = roles.key->texts[row]; chart.keys.scale == Scale::Category) {
            if (!categories.contains(label)) {
                categories.insert(label, int(chart.categories.size()));
                chart.categories << label;
            }
            key = categories[label];
        }
        for (const ChartColumn* column : roles.values) {
            const QString name = roles.seriesName(row, *column);
            if (!positions.contains(name)) {
                positions.insert(name, chart.series.size());
                chart.series.push_back({name});
            }
            if (std::isfinite(key) && std::isfinite(column->numbers[row])) {
                chart.series[positions[name]].keys.push_back(key);
                chart.series[positions[name]].values.push_back(column->numbers[row]);
            }
        }
    }
}

} // namespace

const QStringList& chartNames() {
    static const QStringList names = {"columnchart", "barchart", "linechart", "scatterchart", "timechart", "table"};
    return names;
}

bool Chart::isAskedBy(const Operator& render) {
    static const QMap<QString, QStringList> properties = {{"chart", {}},
                                                          {"xcolumn", {}},
                                                          {"ycolumns", {}},
                                                          {"series", {}},
                                                          {"title", {}},
                                                          {"xtitle", {}},
                                                          {"ytitle", {}},
                                                          {"ymin", {}},
                                                          {"ymax", {}},
                                                          {"ysplit", {"none", "panels"}},
                                                          {"legend", {"visible", "hidden"}},
                                                          {"kind", {"default", "unstacked", "stacked"}}};
    if (!chartNames().contains(render.option("chart"))) {
        throw Failure("Millrace has no chart '" + render.option("chart") + "'. It has " + chartNames().join(", ") +
                      ".");
    }
    for (const QString& key : render.options.keys()) {
        if (!properties.contains(key)) {
            throw Failure("Millrace's render has no property '" + key + "'.");
        }
        if (!properties[key].isEmpty() && !properties[key].contains(render.option(key))) {
            throw Failure("Millrace's render has no " + key + "=" + render.option(key) + ". It has " +
                          properties[key].join(", ") + ".");
        }
    }
    return render.option("chart") != "table";
}

Chart Chart::of(const Operator& render, const std::vector<ChartColumn>& columns) {
    const Roles roles(render, columns);
    const auto bound = [&](const QString& key) {
        return render.options.contains(key) ? std::optional(render.option(key).toDouble()) : std::nullopt;
    };
    const bool durations =
        std::ranges::all_of(roles.values, [](const auto* each) { return each->type == Type::Timespan; });
    Chart chart{.kind = render.option("chart") == "timechart" ? Kind::Line
                                                              : Kind(chartNames().indexOf(render.option("chart"))),
                .title = render.option("title"),
                .keys = {scaleOf(*roles.key), render.option("xtitle", roles.key->name)},
                .values = {durations ? Scale::Duration : Scale::Number,
                           render.option("ytitle", roles.values.size() == 1 ? roles.values[0]->name : QString())},
                .inPanels = render.option("ysplit") == "panels",
                .stacked = render.option("kind") == "stacked",
                .hasLegend = render.option("legend") != "hidden",
                .least = bound("ymin"),
                .most = bound("ymax")};
    addPoints(chart, roles);
    if (const int limit = chart.inPanels ? maxPanels : maxSeries; std::ssize(chart.series) > limit) {
        throw Failure(QString("The chart has %1 series, and up to %2 can be drawn%3. Filter the rows, or name other "
                              "columns with series=.")
                          .arg(chart.series.size())
                          .arg(limit)
                          .arg(chart.inPanels ? " in panels" : ""));
    }
    return chart;
}

} // namespace millrace::kql
