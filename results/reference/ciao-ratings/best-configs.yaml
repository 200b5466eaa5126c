1/pop:
  config: {}
  best_epochs:
    1: {'1': 0}
1/fm:
  config: {batch_size: 512, lr: 0.01, factors: 32, negatives: 5, l2: 0.01}
  best_epochs:
    1: {'1': 2}
    2: {'1': 5}
1/cml:
  config: {batch_size: 512, lr: 0.03801969601906455, factors: 112, negatives: 10,
    margin: 1.2338239932554}
  best_epochs:
    1: {'1': 10}
    2: {'1': 16}
1/fnn:
  config: {batch_size: 512, lr: 0.008242710760045884, factors: 112, negatives: 5,
    l2: 0.16632494483583146, width: 128, dropout: 0.25751216036941155, pretrain_epochs: 5,
    pretrain_lr: 0.01, layers: 3}
  best_epochs:
    1: {'1': 4}
    2: {'1': 1}
1/cbt:
  config: {feedback: implicit, user_clusters: 4, item_clusters: 9, iterations: 50,
    l2: 6.870332946103217, prior: 0.0331327474282617, memberships: soft}
  best_epochs:
    1: {'1': 0}
    2: {'1': 0}
1/clfm:
  config: {feedback: implicit, user_clusters: 16, item_clusters: 16, iterations: 50,
    l2: 1.0, prior: 1.0, shared: 0.5}
  best_epochs:
    1: {'1': 0}
    2: {'1': 0}
1/cdcf:
  config: {batch_size: 512, lr: 0.00704351756413177, factors: 96, negatives: 5, l2: 0.12751607091764117}
  best_epochs:
    1: {'1': 1}
    2: {'1': 1}
1/sconet:
  config: {batch_size: 512, lr: 0.0007578579922356847, factors: 16, negatives: 4,
    l2: 0.017297690053368536, l1: 2.6494525039096655e-06}
  best_epochs:
    1: {'1': 7}
    2: {'1': 2}
1/cdt:
  config: {batch_size: 512, lr: 0.0008497207188950403, factors: 30, negatives: 5,
    l2: 0.064082575741172, source_clusters: 20, target_clusters: 10, neighbours: 10,
    sparsity: 0.002921069673218977, source_positives: false, weighted: true, translations: true,
    sources: true}
  best_epochs:
    1: {'1': 2}
    2: {'1': 5}
1/deepcdt:
  config: {batch_size: 512, lr: 0.0001, factors: 30, negatives: 5, width: 64, dropout: 0.1,
    pretrain_epochs: 5, pretrain_lr: 0.003, l2: 0.01, source_clusters: 20, target_clusters: 10,
    neighbours: 10, sparsity: 0.01, source_positives: true, weighted: true, translations: true,
    sources: true, layers: 5}
  best_epochs:
    1: {'1': 12}
    2: {'1': 6}
10/pop:
  config: {}
  best_epochs:
    1: {'10': 0}
10/fm:
  config: {batch_size: 512, lr: 0.0013185141691561095, factors: 16, negatives: 5,
    l2: 0.01869461500684642}
  best_epochs:
    1: {'10': 28}
    2: {'10': 31}
10/cml:
  config: {batch_size: 512, lr: 0.01, factors: 96, negatives: 10, margin: 1.0}
  best_epochs:
    1: {'10': 8}
    2: {'10': 3}
10/fnn:
  config: {batch_size: 512, lr: 0.003, factors: 32, negatives: 5, l2: 0.01, width: 64,
    dropout: 0.1, pretrain_epochs: 5, pretrain_lr: 0.01, layers: 3}
  best_epochs:
    1: {'10': 4}
    2: {'10': 7}
10/cbt:
  config: {feedback: implicit, user_clusters: 38, item_clusters: 26, iterations: 50,
    l2: 0.3470017796967249, prior: 5.442170190969751, memberships: soft}
  best_epochs:
    1: {'10': 0}
    2: {'10': 0}
10/clfm:
  config: {feedback: ratings, user_clusters: 7, item_clusters: 12, iterations: 50,
    l2: 7.144101683009494, prior: 9.205890146830992, shared: 0.22500929247053608}
  best_epochs:
    1: {'10': 0}
    2: {'10': 0}
10/cdcf:
  config: {batch_size: 512, lr: 0.00127254688157991, factors: 96, negatives: 5, l2: 0.07129504460879835}
  best_epochs:
    1: {'10': 9}
    2: {'10': 7}
10/sconet:
  config: {batch_size: 512, lr: 0.0028140066406640092, factors: 16, negatives: 4,
    l2: 0.0001260000838978655, l1: 0.00017613850089719538}
  best_epochs:
    1: {'10': 2}
    2: {'10': 18}
10/cdt:
  config: {batch_size: 512, lr: 0.0023197523202602745, factors: 30, negatives: 5,
    l2: 0.003700161959827673, source_clusters: 20, target_clusters: 10, neighbours: 10,
    sparsity: 0.14465138950582732, source_positives: true, weighted: true, translations: true,
    sources: true}
  best_epochs:
    1: {'10': 3}
    2: {'10': 1}
10/deepcdt:
  config: {batch_size: 512, lr: 0.005724567489354365, factors: 80, negatives: 5, width: 128,
    dropout: 0.49906840202258096, pretrain_epochs: 4, pretrain_lr: 0.003, l2: 0.00013980520652166168,
    source_clusters: 40, target_clusters: 5, neighbours: 10, sparsity: 0.002565787794521403,
    source_positives: true, weighted: true, translations: true, sources: true, layers: 5}
  best_epochs:
    1: {'10': 5}
    2: {'10': 4}
