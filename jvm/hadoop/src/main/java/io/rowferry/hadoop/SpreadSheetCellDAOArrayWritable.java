package io.rowferry.hadoop;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Writable;

/** A row of cells. An absent one is null, and is serialized as a cell without an address. */
public class SpreadSheetCellDAOArrayWritable extends ArrayWritable {
  public SpreadSheetCellDAOArrayWritable() {
    super(SpreadSheetCellDAO.class, new SpreadSheetCellDAO[0]);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(get().length);
    for (Writable cell : get()) {
      (cell == null ? new SpreadSheetCellDAO() : cell).write(out);
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    SpreadSheetCellDAO[] cells = new SpreadSheetCellDAO[in.readInt()];
    for (int i = 0; i < cells.length; i++) {
      SpreadSheetCellDAO cell = new SpreadSheetCellDAO();
      cell.readFields(in);
      cells[i] = cell.getAddress().isEmpty() && cell.getFormattedValue().isEmpty() ? null : cell;
    }
    set(cells);
  }
}
