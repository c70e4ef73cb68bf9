function createDataset() { return DatasetBuilder.newDataset(); }
