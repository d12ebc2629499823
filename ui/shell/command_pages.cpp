#include "ui/shell/command_pages.h"

#include "model/transforms/field.h"
#include "ui/theme/icons.h"

#include <QMenu>

namespace millrace::ui {
namespace {

using enum Command;

const Entry divider;

/// The same menu, with the transforms that add a column for those that change one.
Entry adding(Entry entry) {
    if (!entry.transform.isEmpty()) {
        entry.transform.prepend("add:");
    }
    std::ranges::transform(entry.entries, entry.entries.begin(), adding);
    return entry;
}

} // namespace

std::vector<Entry> menuPages() {
    return {
        {"&File",
         {},
         {NewWorkspace, NewDataflow, NewLakehouse, NewWarehouse, NewKqlDatabase, NewShortcut, divider, OpenFolder,
          ImportTemplate, OpenSamples, divider, Save, divider, CloseWorkspace, Quit}},
        {"&Edit", {}, {Undo, Redo, divider, FindCommand, Options}},
        {"&Query", {}, {GetData,         EnterData,          DataSources,    FabricBindings, divider,
                        RenameQuery,     DuplicateQuery,     ReferenceQuery, CreateFunction, DeleteQuery,
                        divider,         CopyQuery,          PasteQueries,   divider,        ManageParameters,
                        SetDestination,  DefaultDestination, divider,        Partitions,     IncrementalRefresh,
                        ManagePartitions}},
        {"&View", {}, {AdvancedEditor, DiagramView, ColumnProfile, ShowTimeline, divider, LightTheme, DarkTheme}},
        {"&Refresh", {}, {Refresh, CancelRefresh, divider, RefreshPreview, divider, RecentRuns, Schedule}},
        {"&Help", {}, {Manual, Tour, divider, MFunctions, KqlFunctions, divider, About}},
    };
}

std::vector<Entry> ribbonPages() {
    const Entry columns{"Columns", "columns-3", {"chooseColumns", "removeColumns", "removeOtherColumns"}};
    const Entry rows{"Rows",
                     "rows-3",
                     {menus::keepRows(), menus::removeRows(), "filterRows", divider, "sortAscending", "sortDescending",
                      "sort", divider, "promoteHeaders"}};
    const Entry combine{"Combine", "merge", {"merge", "mergeAsNew", divider, "append", "appendAsNew"}};
    const Entry table{"Table",
                      "table-2",
                      {"promoteHeaders", "demoteHeaders", divider, "transpose", "reverseRows", divider, "listToTable",
                       "recordToTable", "drillColumn"}};
    const Entry column{"Column",
                       "columns-2",
                       {"renameColumns", "reorderColumns", "moveToEnd", divider, "expandTable", "expandRecord",
                        "expandList", "extractValues"}};
    const Entry destination{
        "Destination",
        "database",
        {SetDestination, DefaultDestination, divider, Partitions, IncrementalRefresh, ManagePartitions}};
    const Entry replace{"Replace", "replace", {"replaceValues", "replaceErrors"}};
    return {
        {"Home",
         {},
         {GetData, EnterData, divider, columns, rows, combine, "groupBy", divider, ManageParameters, destination,
          Options, divider, Refresh, CancelRefresh, RecentRuns}},
        {"Transform",
         {},
         {"groupBy", table, menus::pivot(), divider, menus::dataType(), column, replace, menus::fill(), divider,
          menus::split(), "mergeColumns", menus::format(), menus::extract(), divider, menus::number(), menus::date()}},
        {"Add column",
         {},
         {"customColumn", InvokeFunction, "conditionalColumn", menus::index(), "duplicateColumn", divider,
          "addMergedColumn", adding(menus::format()), adding(menus::extract()), divider, adding(menus::number()),
          adding(menus::date())}},
        {"View", {}, {AdvancedEditor, DiagramView, ColumnProfile, ShowTimeline, divider, LightTheme, DarkTheme}},
    };
}

namespace menus {

Entry dataType() {
    Entry menu{"Data type", "shapes", {}};
    for (const transforms::DataType& type : transforms::dataTypes()) {
        menu.entries.emplace_back().transform = "type:" + type.name;
    }
    menu.entries.insert(menu.entries.end(), {divider, "changeType"});
    return menu;
}

Entry keepRows() {
    return {"Keep rows",
            "list-check",
            {"keepTop", "keepBottom", "keepRange", divider, "keepDuplicates", "keepBlank", "keepErrors"}};
}

Entry removeRows() {
    return {"Remove rows",
            "list-x",
            {"removeTop", "removeBottom", divider, "removeDuplicates", "removeBlank", "removeErrors"}};
}

Entry index() {
    return {"Index column", "list-ordered", {"indexFrom0", "indexFrom1", "indexColumn"}};
}

Entry fill() {
    return {"Fill", "arrow-down-to-line", {"fillDown", "fillUp"}};
}

Entry pivot() {
    return {"Pivot", "table-columns-split", {"pivot", divider, "unpivot", "unpivotOthers", "unpivotOnly"}};
}

Entry split() {
    return {"Split", "split", {"splitByDelimiter", "splitByLength", "splitByPositions"}};
}

Entry format() {
    return {"Format",
            "case-sensitive",
            {"lower", "upper", "proper", divider, "trim", "clean", divider, "prefix", "suffix"}};
}

Entry extract() {
    return {"Extract",
            "text-cursor-input",
            {"length", "firstCharacters", "lastCharacters", "textRange", divider, "textBefore", "textAfter",
             "textBetween"}};
}

Entry number() {
    return {"Number",
            "calculator",
            {"add", "subtract", "multiply", "divide", "integerDivide", "modulo", divider, "round", "roundUp",
             "roundDown", divider, "absolute", "sign", "isEven", "isOdd"}};
}

Entry date() {
    return {"Date",
            "calendar",
            {"DateTime.Date",
             "DateTime.Time",
             divider,
             {"Year", "calendar", {"Date.Year", "Date.StartOfYear", "Date.EndOfYear"}},
             {"Quarter", "calendar", {"Date.QuarterOfYear", "Date.StartOfQuarter", "Date.EndOfQuarter"}},
             {"Month", "calendar", {"Date.Month", "Date.MonthName", "Date.StartOfMonth", "Date.EndOfMonth"}},
             {"Week", "calendar", {"Date.WeekOfYear", "Date.StartOfWeek", "Date.EndOfWeek"}},
             {"Day", "calendar", {"Date.Day", "Date.DayOfWeekName", "Date.DayOfWeek", "Date.DayOfYear"}},
             divider,
             "Time.Hour",
             "Time.Minute",
             "Time.Second"}};
}

} // namespace menus

QAction* Entry::action(const Actions& actions) const {
    if (command) {
        return actions[*command];
    }
    return transform.isEmpty() ? nullptr : actions.transform(transform);
}

void fillMenu(QMenu& menu, const std::vector<Entry>& entries, const Actions& actions) {
    for (const Entry& entry : entries) {
        if (QAction* action = entry.action(actions)) {
            menu.addAction(action);
        } else if (entry.entries.empty()) {
            menu.addSeparator();
        } else {
            menu.addAction(menuAction(entry, actions, &menu));
        }
    }
}

QAction* menuAction(const Entry& entry, const Actions& actions, QWidget* owner) {
    auto* menu = new QMenu(entry.title, owner);
    menu->setIcon(icon({entry.icon}));
    fillMenu(*menu, entry.entries, actions);
    const auto follow = [menu] {
        menu->menuAction()->setEnabled(std::ranges::any_of(
            menu->actions(), [](const QAction* item) { return item->isEnabled() && !item->isSeparator(); }));
    };
    for (const QAction* item : menu->actions()) {
        QObject::connect(item, &QAction::enabledChanged, menu, follow);
    }
    follow();
    return menu->menuAction();
}

} // namespace millrace::ui
