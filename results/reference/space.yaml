# Two trials for each network. In five epochs a GRU needs a high learning rate, so it tries two.
# Attention overfits within that time, so it tries two dropout rates.
gru4rec: &gru
  search: {lr: [0.004, 0.008], dropout: [0.35]}
gru4rec-repeat: *gru
psjnet1: *gru
psjnet2: *gru
sasrec: &attention
  search: {lr: [0.002], dropout: [0.35, 0.5]}
sasrec-repeat: *attention
psjnet-plus: *attention
