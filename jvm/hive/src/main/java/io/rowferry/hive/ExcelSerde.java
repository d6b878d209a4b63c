package io.rowferry.hive;

/** Typed rows of workbooks, for {@link HiveExcelRowFileInputFormat} and its output format. */
public class ExcelSerde extends RowferrySerde {}
